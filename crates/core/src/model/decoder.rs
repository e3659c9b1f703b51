//! Gives serde a model file's MessagePack, reading each value only as the type that is asked for.
//!
//! `rmp_serde`'s own decoder is ready for every kind of value at every type, which comes to a
//! megabyte of WebAssembly for a model. This one calls the same readers, from the `rmp` crate.

use rmp::Marker;
use rmp::decode::{
    read_array_len, read_bool, read_f32, read_f64, read_int, read_map_len, read_str_from_slice,
};
use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{self, Deserialize, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use thiserror::Error;

/// Twice what any valid model needs. Decoding recurses, so more could overflow the call stack.
const MAX_NESTING: usize = 32;

#[derive(Debug, Error)]
#[error("{0}")]
pub(super) struct DecodeError(String);

type Result<T> = std::result::Result<T, DecodeError>;

impl de::Error for DecodeError {
    #[cold]
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

#[cold]
fn expected(what: &str) -> DecodeError {
    de::Error::custom(format_args!("expected {what}"))
}

pub(super) struct Decoder<'de> {
    rest: &'de [u8],
    depth: usize,
}

/// What is left of an array or a map.
struct Items<'a, 'de> {
    decoder: &'a mut Decoder<'de>,
    left: u32,
}

impl<'de> Decoder<'de> {
    pub fn new(bytes: &'de [u8]) -> Self {
        Self { rest: bytes, depth: 0 }
    }

    fn peek(&self) -> Option<Marker> {
        self.rest.first().copied().map(Marker::from_u8)
    }

    fn text(&mut self) -> Result<&'de str> {
        let (text, rest) = read_str_from_slice(self.rest).map_err(|_| expected("text"))?;
        self.rest = rest;
        Ok(text)
    }

    fn signed(&mut self) -> Result<i64> {
        read_int(&mut self.rest).map_err(|_| expected("a whole number"))
    }

    fn unsigned(&mut self) -> Result<u64> {
        read_int(&mut self.rest).map_err(|_| expected("a count"))
    }

    fn enter(&mut self, length: Option<u32>, what: &str) -> Result<Items<'_, 'de>> {
        self.depth += 1;
        if self.depth >= MAX_NESTING {
            return Err(de::Error::custom("depth limit exceeded"));
        }
        Ok(Items { left: length.ok_or_else(|| expected(what))?, decoder: self })
    }

    fn array(&mut self) -> Result<Items<'_, 'de>> {
        let length = read_array_len(&mut self.rest).ok();
        self.enter(length, "a list")
    }

    fn map(&mut self) -> Result<Items<'_, 'de>> {
        let length = read_map_len(&mut self.rest).ok();
        self.enter(length, "named fields")
    }

    /// Passes over a field that this release does not know.
    fn skip(&mut self) -> Result<()> {
        let mut decoder = rmp_serde::Deserializer::new(&mut self.rest);
        decoder.set_max_depth(MAX_NESTING - self.depth);
        IgnoredAny::deserialize(&mut decoder).map(drop).map_err(de::Error::custom)
    }
}

impl Items<'_, '_> {
    fn leave(self) -> Result<()> {
        self.decoder.depth -= 1;
        if self.left == 0 { Ok(()) } else { Err(expected("fewer items")) }
    }
}

impl<'de> SeqAccess<'de> for Items<'_, 'de> {
    type Error = DecodeError;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(&mut *self.decoder).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.decoder.rest.len().min(self.left as usize))
    }
}

impl<'de> MapAccess<'de> for Items<'_, 'de> {
    type Error = DecodeError;

    fn next_key_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value> {
        seed.deserialize(&mut *self.decoder)
    }
}

/// Each of these methods reads a value in the same way.
macro_rules! read_as {
    ($($method:ident)+: $read:ident, $visit:ident) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.$read()?)
        }
    )+};
}

impl<'de> de::Deserializer<'de> for &mut Decoder<'de> {
    type Error = DecodeError;

    read_as!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64: signed, visit_i64);
    read_as!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64: unsigned, visit_u64);
    read_as!(deserialize_str deserialize_string deserialize_identifier: text, visit_borrowed_str);
    serde::forward_to_deserialize_any!(char bytes byte_buf unit unit_struct tuple_struct);

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(expected("a type that model files use"))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.skip()?;
        visitor.visit_unit()
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(read_bool(&mut self.rest).map_err(|_| expected("true or false"))?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f32(read_f32(&mut self.rest).map_err(|_| expected("a number"))?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f64(read_f64(&mut self.rest).map_err(|_| expected("a number"))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.peek() == Some(Marker::Null) {
            self.rest = &self.rest[1..];
            return visitor.visit_none();
        }
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let mut items = self.array()?;
        let value = visitor.visit_seq(&mut items)?;
        items.leave().map(|()| value)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let mut items = self.map()?;
        let value = visitor.visit_map(&mut items)?;
        items.leave().map(|()| value)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    /// A variant is its name, or a map from its name to its contents.
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        if !matches!(self.peek(), Some(Marker::FixMap(1))) {
            return visitor.visit_enum(BorrowedStrDeserializer::new(self.text()?));
        }
        let mut items = self.map()?;
        let value = visitor.visit_enum(MapAccessDeserializer::new(&mut items))?;
        items.leave().map(|()| value)
    }
}
