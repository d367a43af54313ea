//! The arguments of the commands that are about items and their holders.

use clap::Args;
use zoneline_model::TemplateId;

use crate::admin::{Enclosure, Goods, Letter};

#[derive(Args)]
pub(super) struct GoodsArguments {
    character: String,
    /// A template id, or `money`
    #[arg(value_name = "TEMPLATE", value_parser = parse_kind)]
    kind: Kind,
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// Names it. Repeating it under the same key changes nothing [default: a new key]
    #[arg(long)]
    pub(super) key: Option<String>,
}

#[derive(Args, Clone)]
pub(super) struct MailArguments {
    #[arg(required_unless_present = "all")]
    character: Option<String>,
    /// To every character that there is now
    #[arg(long, conflicts_with = "character")]
    all: bool,
    /// Stands in the place of a sender's name
    #[arg(long, default_value = "", hide_default_value = true)]
    from: String,
    #[arg(long)]
    subject: String,
    #[arg(long, default_value = "", hide_default_value = true)]
    text: String,
    /// May be repeated
    #[arg(long = "item", value_name = "TEMPLATE[:COUNT]", value_parser = parse_enclosure)]
    items: Vec<Enclosure>,
    #[arg(long, default_value_t = 0)]
    money: u64,
    /// Names it. Repeating it under the same key changes nothing [default: a new key]
    #[arg(long)]
    pub(super) key: Option<String>,
}

#[derive(Args)]
pub(super) struct HolderArguments {
    #[arg(value_parser = ["letter", "listing", "order", "guild", "chest", "mailing"])]
    kind: String,
    /// A letter's reader, a seller, a buyer, or a guild's member
    #[arg(long, group = "by")]
    character: Option<String>,
    /// A letter's sender, or the leading bidder
    #[arg(long, group = "by")]
    from: Option<String>,
    /// What is listed, or ordered
    #[arg(long, group = "by")]
    template: Option<String>,
    /// Of a guild or a chest
    #[arg(long, group = "by")]
    name: Option<String>,
    /// Where the page before ended
    #[arg(long)]
    after: Option<String>,
}

fn parse_enclosure(word: &str) -> Result<Enclosure, &'static str> {
    let (template, count) = word.split_once(':').unwrap_or((word, "1"));
    let (template, count) = template
        .parse()
        .ok()
        .zip(count.parse().ok())
        .ok_or("write a template id and a count, as in 1001:5")?;
    Ok(Enclosure { template: TemplateId(template), count })
}

#[derive(Clone, Copy)]
enum Kind {
    Money,
    Items(TemplateId),
}

fn parse_kind(word: &str) -> Result<Kind, &'static str> {
    if word.eq_ignore_ascii_case("money") {
        return Ok(Kind::Money);
    }
    word.parse()
        .map(|id| Kind::Items(TemplateId(id)))
        .map_err(|_| "write a template id, or `money`")
}

impl GoodsArguments {
    pub(super) fn under(&self, key: String) -> Goods {
        let (template, count, money) = match self.kind {
            Kind::Money => (None, 0, self.count.into()),
            Kind::Items(template) => (Some(template), self.count, 0),
        };
        Goods { character: self.character.clone(), key, template, count, money }
    }
}

impl MailArguments {
    pub(super) fn under(&self, key: String) -> Letter {
        let Self { character, all, from, subject, text, items, money, .. } = self.clone();
        Letter { character, all, key, from, subject, text, items, money }
    }
}

impl HolderArguments {
    pub(super) fn query(&self) -> Vec<(&str, &str)> {
        let Self { kind, character, from, template, name, after } = self;
        let all = [
            ("character", character),
            ("from", from),
            ("template", template),
            ("name", name),
            ("after", after),
        ];
        all.into_iter()
            .filter_map(|(key, value)| Some((key, value.as_deref()?)))
            .chain([("kind", kind.as_str())])
            .collect()
    }
}
