//! A list of coalitions, stored by input so that 64 of them can be tested at once.

pub struct Coalitions {
    count: usize,
    /// By input, a bit for each coalition that holds it.
    holding: Vec<Vec<u64>>,
}

impl Coalitions {
    pub(crate) fn empty(inputs: usize, count: usize) -> Self {
        Self { count, holding: vec![vec![0; count.div_ceil(64)]; inputs] }
    }

    /// Every coalition of `players`. Bit i of a coalition's index stands for `players[i]`.
    pub(crate) fn all(inputs: usize, players: &[usize]) -> Self {
        let mut all = Self::empty(inputs, 1 << players.len());
        for (bit, &input) in players.iter().enumerate() {
            let within = (0..64).fold(0, |word, index: u64| word | (index >> bit & 1) << index);
            for (index, word) in all.holding[input].iter_mut().enumerate() {
                *word = if (index * 64) >> bit & 1 == 1 { u64::MAX } else { within };
            }
        }
        all
    }

    pub(crate) fn add(&mut self, coalition: usize, input: usize) {
        self.holding[input][coalition / 64] |= 1 << (coalition % 64);
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn holds(&self, coalition: usize, input: usize) -> bool {
        self.holding[input][coalition / 64] >> (coalition % 64) & 1 == 1
    }

    pub(crate) fn holding(&self, input: usize) -> &[u64] {
        &self.holding[input]
    }
}
