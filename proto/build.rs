//! Compiles the schemas, and turns their `opcode` and `reply` options into Rust.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use heck::ToUpperCamelCase;
use prost::Message;
use protox::prost_reflect::DescriptorPool;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A message that travels in a frame of its own.
struct Framed {
    name: String,
    rust_name: String,
    from_client: bool,
    reply: Option<String>,
    is_operation: bool,
    is_repeatable: bool,
}

impl Framed {
    fn variant(&self) -> &str {
        &self.rust_name[1..]
    }
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=.");
    let mut schemas = Vec::new();
    for entry in fs::read_dir(".")? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "proto") {
            schemas.push(path);
        }
    }
    schemas.sort();

    let mut compiler = protox::Compiler::new(["."])?;
    compiler.include_source_info(true).include_imports(true);
    compiler.open_files(schemas).map_err(|error| format!("{error:?}"))?;
    prost_build::Config::new()
        .btree_map(["."])
        .enum_attribute(".", "#[non_exhaustive]")
        .compile_fds(compiler.file_descriptor_set())?;

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut descriptors = compiler.file_descriptor_set();
    descriptors.file.iter_mut().for_each(|file| file.source_code_info = None);
    fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;

    let messages = framed_messages(&compiler.descriptor_pool())?;
    let mut code = trait_impls(&messages)?;
    code += &message_enum(&messages, true)?;
    code += &message_enum(&messages, false)?;
    code += &name_table(&messages)?;
    fs::write(out.join("opcodes.rs"), code)?;
    Ok(())
}

fn framed_messages(pool: &DescriptorPool) -> Result<BTreeMap<u16, Framed>> {
    let option = |name| pool.get_extension_by_name(name).ok_or("common.proto lacks an option");
    let (opcode, reply) = (option("zoneline.opcode")?, option("zoneline.reply")?);
    let repeatable = option("zoneline.repeatable")?;
    let mut messages = BTreeMap::new();
    for message in pool.all_messages() {
        let (name, options) = (message.name(), message.options());
        if !name.starts_with("C_") && !name.starts_with("S_") {
            continue;
        }
        let number = options.get_extension(&opcode).as_u32().filter(|&number| number != 0);
        let number = u16::try_from(number.ok_or(format!("{name} has no (opcode)"))?)?;
        let reply = options.get_extension(&reply);
        // The C client stamps operations by these numbers.
        let stamp = ["client_request_id", "expected_revision"]
            .map(|field| message.get_field_by_name(field).map(|field| field.number()));
        if stamp[1].is_some() && stamp != [Some(1), Some(2)] {
            return Err(format!("{name} must start with its request id and revision").into());
        }
        let framed = Framed {
            name: name.to_owned(),
            rust_name: name.to_upper_camel_case(),
            from_client: name.starts_with("C_"),
            reply: reply.as_str().filter(|name| !name.is_empty()).map(str::to_upper_camel_case),
            is_operation: stamp[1].is_some(),
            is_repeatable: options.get_extension(&repeatable).as_bool() == Some(true),
        };
        if let Some(other) = messages.insert(number, framed) {
            return Err(format!("{name} and {} share an opcode", other.rust_name).into());
        }
    }
    Ok(messages)
}

fn trait_impls(messages: &BTreeMap<u16, Framed>) -> Result<String> {
    let mut code = String::new();
    for (opcode, message) in messages {
        let name = &message.rust_name;
        writeln!(code, "impl Sealed for {name} {{}}")?;
        writeln!(code, "impl Framed for {name} {{ const OPCODE: u16 = {opcode}; }}")?;
        if let Some(reply) = &message.reply {
            writeln!(code, "impl Request for {name} {{ type Reply = {reply}; }}")?;
        }
        if message.is_operation {
            writeln!(
                code,
                "impl Operation for {name} {{
                    fn stamp_mut(&mut self) -> (&mut Vec<u8>, &mut u64) {{
                        (&mut self.client_request_id, &mut self.expected_revision)
                    }}
                }}"
            )?;
        }
    }
    Ok(code)
}

fn name_table(messages: &BTreeMap<u16, Framed>) -> Result<String> {
    let mut rows = String::new();
    for (opcode, Framed { name, is_operation, is_repeatable, reply, .. }) in messages {
        let (is_request, is_repeatable) = (reply.is_some(), is_repeatable | is_operation);
        writeln!(
            rows,
            "Kind {{ opcode: {opcode}, name: {name:?}, is_request: {is_request},
                is_operation: {is_operation}, is_repeatable: {is_repeatable} }},"
        )?;
    }
    Ok(format!("pub(crate) const KINDS: &[Kind] = &[{rows}];"))
}

fn message_enum(messages: &BTreeMap<u16, Framed>, from_client: bool) -> Result<String> {
    // The server matches on every client message, so that a missing handler fails its build.
    let (name, attributes) = if from_client {
        ("ClientMessage", "#[doc(hidden)]")
    } else {
        ("ServerMessage", "/// Any message from the server.\n#[non_exhaustive]")
    };
    let [mut variants, mut arms, mut opcodes, mut bodies] = [const { String::new() }; 4];
    for (opcode, message) in messages.iter().filter(|(_, m)| m.from_client == from_client) {
        let (variant, rust_name) = (message.variant(), &message.rust_name);
        writeln!(variants, "{variant}({rust_name}),")?;
        writeln!(arms, "{opcode} => Self::{variant}(prost::Message::decode(body)?),")?;
        writeln!(opcodes, "Self::{variant}(_) => {opcode},")?;
        writeln!(bodies, "Self::{variant}(message) => prost::Message::encode_to_vec(message),")?;
    }
    Ok(format!(
        "{attributes}
        #[derive(Clone, Debug, PartialEq)]
        pub enum {name} {{ {variants} }}
        impl {name} {{
            /// Decodes a frame's body. An unknown opcode gives `None`.
            pub fn decode(opcode: u16, body: &[u8]) -> Result<Option<Self>, prost::DecodeError> {{
                Ok(Some(match opcode {{ {arms} _ => return Ok(None) }}))
            }}

            /// Names the message in a frame's header.
            pub fn opcode(&self) -> u16 {{
                match self {{ {opcodes} }}
            }}

            /// The body of its frame.
            pub fn encode_to_vec(&self) -> Vec<u8> {{
                match self {{ {bodies} }}
            }}
        }}"
    ))
}
