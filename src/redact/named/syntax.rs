//! How a value is tied to its name.

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// A span attribute: the value runs to the end of the record.
    Attribute,
    /// `<name>value</name>`
    Element,
    /// `name: value`, `name=value`, `--name value`
    Given,
    /// An argument or a comparison in code: `getenv("NAME", "value")`, `name == "value"`.
    Literal,
    /// `name value`, which is mostly prose.
    Beside,
}

/// The syntax that a name is in, with the text from its value on.
pub type Start<'t> = Option<(Syntax, &'t str)>;
