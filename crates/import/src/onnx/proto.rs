//! The parts of ONNX's protocol buffers that are read. The tags are those of `onnx.proto`.

use prost::Message;

pub(super) const FLOAT: i32 = 1;
pub(super) const INT32: i32 = 6;
pub(super) const INT64: i32 = 7;
pub(super) const STRING: i32 = 8;
pub(super) const BOOL: i32 = 9;
pub(super) const DOUBLE: i32 = 11;

#[derive(Message)]
pub(super) struct Model {
    #[prost(message, optional, tag = "7")]
    pub graph: Option<Graph>,
}

#[derive(Message)]
pub(super) struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub nodes: Vec<Node>,
    #[prost(message, repeated, tag = "5")]
    pub initializers: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    pub inputs: Vec<Port>,
    #[prost(message, repeated, tag = "12")]
    pub outputs: Vec<Port>,
}

#[derive(Message)]
pub(super) struct Node {
    #[prost(string, repeated, tag = "1")]
    pub inputs: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub outputs: Vec<String>,
    #[prost(string, tag = "4")]
    pub operator: String,
    #[prost(message, repeated, tag = "5")]
    attributes: Vec<Attribute>,
    #[prost(string, tag = "7")]
    pub domain: String,
}

#[derive(Message)]
struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(float, optional, tag = "2")]
    float: Option<f32>,
    #[prost(int64, optional, tag = "3")]
    int: Option<i64>,
    #[prost(string, optional, tag = "4")]
    string: Option<String>,
    #[prost(message, optional, tag = "5")]
    tensor: Option<Tensor>,
    #[prost(float, repeated, tag = "7")]
    floats: Vec<f32>,
    #[prost(int64, repeated, tag = "8")]
    ints: Vec<i64>,
    #[prost(string, repeated, tag = "9")]
    strings: Vec<String>,
}

#[derive(Message)]
pub(super) struct Tensor {
    #[prost(int64, repeated, tag = "1")]
    pub dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    element: i32,
    #[prost(float, repeated, tag = "4")]
    floats: Vec<f32>,
    #[prost(int32, repeated, tag = "5")]
    int32s: Vec<i32>,
    #[prost(string, repeated, tag = "6")]
    pub strings: Vec<String>,
    #[prost(int64, repeated, tag = "7")]
    int64s: Vec<i64>,
    #[prost(string, tag = "8")]
    pub name: String,
    #[prost(bytes = "vec", tag = "9")]
    raw: Vec<u8>,
    #[prost(double, repeated, tag = "10")]
    doubles: Vec<f64>,
}

#[derive(Message)]
pub(super) struct Port {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, optional, tag = "2")]
    kind: Option<Type>,
}

#[derive(Message)]
struct Type {
    #[prost(message, optional, tag = "1")]
    tensor: Option<TensorType>,
}

#[derive(Message)]
struct TensorType {
    #[prost(int32, tag = "1")]
    element: i32,
    #[prost(message, optional, tag = "2")]
    shape: Option<Shape>,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = "1")]
    dims: Vec<Dimension>,
}

#[derive(Message)]
struct Dimension {
    #[prost(int64, tag = "1")]
    size: i64,
}

impl Port {
    /// The type of its elements and its number of columns, if it is a table of a known width.
    pub fn layout(&self) -> Option<(i32, usize)> {
        let tensor = self.kind.as_ref()?.tensor.as_ref()?;
        match tensor.shape.as_ref()?.dims[..] {
            [_] => Some((tensor.element, 1)),
            [_, Dimension { size: size @ 1.. }] => Some((tensor.element, size.try_into().ok()?)),
            _ => None,
        }
    }
}

impl Tensor {
    /// Empty for a type that is not read.
    pub fn numbers(&self) -> Vec<f64> {
        fn read<const N: usize>(raw: &[u8], number: fn([u8; N]) -> f64) -> Vec<f64> {
            raw.as_chunks().0.iter().copied().map(number).collect()
        }
        let mut numbers = match self.element {
            FLOAT => read(&self.raw, |bytes| f32::from_le_bytes(bytes).into()),
            DOUBLE => read(&self.raw, f64::from_le_bytes),
            INT32 => read(&self.raw, |bytes| i32::from_le_bytes(bytes).into()),
            INT64 => read(&self.raw, |bytes| i64::from_le_bytes(bytes) as f64),
            _ => return Vec::new(),
        };
        numbers.extend(self.floats.iter().map(|&x| f64::from(x)));
        numbers.extend(self.int32s.iter().map(|&x| f64::from(x)));
        numbers.extend(self.int64s.iter().map(|&x| x as f64).chain(self.doubles.iter().copied()));
        numbers
    }
}

/// One attribute may go by several names, as `keys_floats` and `keys_int64s` do. These methods take
/// what they have in common, and find the attributes that are named so or continue with `_`.
impl Node {
    fn named(&self, stem: &str) -> impl Iterator<Item = &Attribute> {
        let continues = |rest: &str| rest.is_empty() || rest.starts_with('_');
        self.attributes.iter().filter(move |own| own.name.strip_prefix(stem).is_some_and(continues))
    }

    pub fn numbers(&self, stem: &str) -> Vec<f64> {
        let numbers = |own: &Attribute| -> Vec<f64> {
            let floats = own.float.iter().chain(&own.floats).map(|&x| f64::from(x));
            let ints = own.int.iter().chain(&own.ints).map(|&x| x as f64);
            floats.chain(ints).chain(own.tensor.iter().flat_map(Tensor::numbers)).collect()
        };
        self.named(stem).flat_map(numbers).collect()
    }

    pub fn number(&self, stem: &str) -> Option<f64> {
        self.numbers(stem).first().copied()
    }

    pub fn words(&self, stem: &str) -> Vec<&str> {
        let lists = self.named(stem).flat_map(|own| {
            own.string
                .iter()
                .chain(&own.strings)
                .chain(own.tensor.iter().flat_map(|it| &it.strings))
        });
        lists.map(String::as_str).collect()
    }

    /// Words or numbers, as text.
    pub fn labels(&self, stem: &str) -> Vec<String> {
        let numbers = self.numbers(stem).into_iter().map(|number| number.to_string());
        self.words(stem).into_iter().map(String::from).chain(numbers).collect()
    }

    pub fn tensor(&self, stem: &str) -> Option<&Tensor> {
        self.named(stem).find_map(|own| own.tensor.as_ref())
    }
}
