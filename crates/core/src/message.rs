//! Typed requests that are sent to a worker as a name and a serialised value.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Only [`messages!`](crate::messages) implements it, so a request that no list names cannot be sent.
pub trait Message: Serialize + DeserializeOwned {
    const NAME: &'static str;
}

/// Lists the types of request that a worker takes.
///
/// It declares a function that finds, by a request's name, the generic `$handler` for its type.
#[macro_export]
macro_rules! messages {
    ($visibility:vis fn $find:ident -> $handler_type:ty = $handler:ident for [$($message:ty),* $(,)?]) => {
        $(impl $crate::Message for $message {
            const NAME: &'static str = stringify!($message);
        })*

        $visibility fn $find(name: &str) -> Option<$handler_type> {
            match name {
                $(stringify!($message) => Some($handler::<$message>),)*
                _ => None,
            }
        }
    };
}
