//! Which rows a tree learns from.

use riskglass_core::math::random::{Rng, RngExt};

/// A way to draw from a list of rows.
pub enum Draw {
    /// This share of them, without replacement, and at least one.
    Share(f64),
    /// From each urn, with replacement, as many as the smallest holds.
    Bootstrap(Vec<Urn>),
}

/// Draws places in proportion to their weights, by Walker's alias method: a slot is picked evenly,
/// and then one of the two places that share it.
pub struct Urn(Vec<Slot>);

#[derive(Clone, Copy)]
struct Slot {
    own: u32,
    other: u32,
    /// The chance of `own`.
    share: f64,
}

impl Draw {
    /// As many rows as there are, in proportion to their weights.
    pub fn bootstrap(weights: &[f64]) -> Self {
        Self::Bootstrap(vec![Urn::new(weights, |_| true)])
    }

    /// The same within each class, and from each as many as the rarer has.
    pub fn balanced(weights: &[f64], events: &[bool]) -> Self {
        let urn = |class| Urn::new(weights, |place| events[place] == class);
        Self::Bootstrap(vec![urn(false), urn(true)])
    }

    /// How often each of `count` rows is drawn.
    pub fn counts(&self, count: usize, rng: &mut Rng) -> Vec<u32> {
        let mut draws = vec![0; count];
        match self {
            Self::Share(1.0) => draws.fill(1),
            Self::Share(share) => {
                // Knuth's selection sampling.
                let mut wanted = ((share * count as f64) as usize).max(1);
                for (place, draws) in draws.iter_mut().enumerate() {
                    *draws = u32::from(below(count - place, rng) < wanted);
                    wanted -= *draws as usize;
                }
            }
            Self::Bootstrap(urns) => {
                let each = urns.iter().map(|urn| urn.0.len()).min().unwrap_or(0);
                for urn in urns {
                    (0..each).for_each(|_| draws[urn.draw(rng) as usize] += 1);
                }
            }
        }
        draws
    }
}

impl Urn {
    fn new(weights: &[f64], holds: impl Fn(usize) -> bool) -> Self {
        let places: Vec<usize> = (0..weights.len()).filter(|&place| holds(place)).collect();
        let mean = riskglass_core::math::mean(places.iter().map(|&place| weights[place]));
        let slot =
            |&at: &usize| Slot { own: at as u32, other: at as u32, share: weights[at] / mean };
        let mut slots: Vec<Slot> = places.iter().map(slot).collect();
        let (mut light, mut heavy): (Vec<usize>, Vec<usize>) =
            (0..slots.len()).partition(|&at| slots[at].share < 1.0);
        while let (Some(taker), Some(&giver)) = (light.pop(), heavy.last()) {
            slots[taker].other = slots[giver].own;
            slots[giver].share -= 1.0 - slots[taker].share;
            if slots[giver].share < 1.0 {
                light.extend(heavy.pop());
            }
        }
        Self(slots)
    }

    #[inline]
    fn draw(&self, rng: &mut Rng) -> u32 {
        let Slot { own, other, share } = self.0[below(self.0.len(), rng)];
        if own == other || f64::from(rng.random::<f32>()) < share { own } else { other }
    }
}

#[inline]
fn below(end: usize, rng: &mut Rng) -> usize {
    rng.random_range(0..end as u32) as usize
}
