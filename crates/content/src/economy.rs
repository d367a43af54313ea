//! Vendors, recipes, upgrade steps and loot tables, each from an optional TOML file.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;
use zoneline_model::prelude::*;
use zoneline_model::{Catalog, TemplateId, UpgradeTerms};

use crate::problem::Problems;
use crate::reader::Reader;
use crate::toml_file::TomlFile;
use crate::within::Within;

pub struct Economy {
    pub vendors: BTreeMap<String, Arc<Vendor>>,
    pub recipes: BTreeMap<String, Arc<Recipe>>,
    /// `upgrades[n]` takes an item from level n to n + 1.
    pub upgrades: Arc<[UpgradeTerms]>,
    pub loot: BTreeMap<String, Arc<LootTable>>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ItemCount {
    /// A `template_id` of `items.csv`.
    #[schemars(with = "Within<u32, 0, 4_294_967_295>")]
    pub(crate) template: Spanned<TemplateId>,
    /// How many.
    #[serde(default = "one", with = "Within::<u32, 1, 1_000_000_000>")]
    pub quantity: u32,
}

impl ItemCount {
    pub fn template(&self) -> TemplateId {
        *self.template.get_ref()
    }

    /// As plans take them.
    pub fn pairs(counts: &[Self]) -> Vec<(TemplateId, u32)> {
        counts.iter().map(|count| (count.template(), count.quantity)).collect()
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vendor {
    #[serde(default)]
    sells: Vec<Ware>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Ware {
    template: Spanned<TemplateId>,
    price: u32,
    /// What the price is counted in, if not in money.
    currency: Option<Spanned<TemplateId>>,
}

impl Vendor {
    /// Each template on sale, with the price of one, and its currency unless that is money.
    pub fn offers(&self) -> impl Iterator<Item = (TemplateId, u32, Option<TemplateId>)> {
        self.sells.iter().map(|Ware { template, price, currency }| {
            (*template.get_ref(), *price, currency.as_ref().map(|it| *it.get_ref()))
        })
    }

    /// Those that are for money.
    pub fn wares(&self) -> impl Iterator<Item = (TemplateId, u32)> {
        self.offers()
            .filter_map(|(item, price, currency)| currency.is_none().then_some((item, price)))
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub inputs: Vec<ItemCount>,
    #[serde(default)]
    pub money: u32,
    pub outputs: Vec<ItemCount>,
    /// What it makes has the text `maker`, unless that stacks.
    #[serde(default)]
    pub signed: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct UpgradeStep {
    #[serde(default)]
    inputs: Vec<ItemCount>,
    #[serde(default)]
    money: u32,
    #[serde(default = "one", with = "Within::<f64, 0, 1>")]
    chance: f64,
    /// Durability lost on failure.
    #[serde(default)]
    wear: u32,
    /// Added to the item's stats on success.
    #[serde(default = "one", with = "Within::<i32, 0, 1_000_000>")]
    bonus: i32,
    /// The stats that get the bonus. By default all do, a studio's own too.
    stats: Option<Vec<String>>,
}

impl UpgradeStep {
    fn terms(&self) -> UpgradeTerms {
        let Self { money, chance, wear, bonus, .. } = *self;
        UpgradeTerms {
            inputs: ItemCount::pairs(&self.inputs),
            money,
            chance,
            wear,
            bonus,
            stats: self.stats.clone(),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LootTable {
    #[serde(default)]
    pub money: Between,
    #[serde(default)]
    pub items: Vec<LootEntry>,
    /// How long an emptied chest stays empty.
    #[serde(default = "default_refill", with = "Within::<f64, 0, 31_536_000>")]
    pub refill_seconds: f64,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LootEntry {
    template: Spanned<TemplateId>,
    #[serde(default = "one")]
    pub quantity: Between,
    #[serde(default = "one", with = "Within::<f64, 0, 1>")]
    pub chance: f64,
    /// The share of its durability that the item is found with.
    #[serde(default = "one", with = "Within::<f64, 0, 1>")]
    pub condition: f64,
}

impl LootEntry {
    pub fn template(&self) -> TemplateId {
        *self.template.get_ref()
    }
}

/// A number, or `[min, max]` to roll one.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "OneOrTwo")]
pub struct Between {
    min: u32,
    max: u32,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "write a whole number, or [min, max]")]
enum OneOrTwo {
    One(u32),
    Two([u32; 2]),
}

impl TryFrom<OneOrTwo> for Between {
    type Error = &'static str;

    fn try_from(written: OneOrTwo) -> Result<Self, Self::Error> {
        match written {
            OneOrTwo::One(number) => Ok(Self { min: number, max: number }),
            OneOrTwo::Two([min, max]) if min <= max => Ok(Self { min, max }),
            OneOrTwo::Two(_) => Err("write the smaller number first"),
        }
    }
}

impl From<u8> for Between {
    fn from(number: u8) -> Self {
        Self { min: number.into(), max: number.into() }
    }
}

impl Between {
    pub fn roll(self, rng: &mut impl rand::RngExt) -> u32 {
        rng.random_range(self.min..=self.max)
    }
}

fn one<T: From<u8>>() -> T {
    1.into()
}

fn default_refill() -> f64 {
    60.0
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RecipesFile {
    recipe: BTreeMap<String, Arc<Recipe>>,
    upgrade: Vec<UpgradeStep>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct VendorsFile {
    vendor: BTreeMap<String, Arc<Vendor>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LootFile {
    loot: BTreeMap<String, Arc<LootTable>>,
}

impl Economy {
    pub(crate) fn load(
        reader: &Reader,
        catalog: Option<&Catalog>,
        problems: &mut Problems,
    ) -> Option<Self> {
        let vendors = VendorsFile::load(reader, catalog, problems);
        let recipes = RecipesFile::load(reader, catalog, problems);
        let loot = LootFile::load(reader, catalog, problems);
        let RecipesFile { recipe, upgrade } = recipes?;
        Some(Self {
            vendors: vendors?.vendor,
            recipes: recipe,
            upgrades: upgrade.iter().map(UpgradeStep::terms).collect(),
            loot: loot?.loot,
        })
    }
}

impl VendorsFile {
    fn load(reader: &Reader, catalog: Option<&Catalog>, problems: &mut Problems) -> Option<Self> {
        let (file, read) = TomlFile::load_optional::<Self>(reader, "vendors.toml", problems)?;
        let wares = || read.vendor.values().flat_map(|vendor| &vendor.sells);
        check_templates(wares().map(|ware| &ware.template), &file, catalog, problems);
        for currency in wares().flat_map(|ware| &ware.currency) {
            let is_none = catalog
                .is_some_and(|it| !it.get(*currency.get_ref()).is_some_and(|it| it.is_currency));
            if is_none && !problems.may_hide("currencies") {
                let message = format!(
                    "`items.currencies` of world.toml does not name {}",
                    currency.get_ref()
                );
                problems.add(file.problem(currency.span(), message));
            }
        }
        let is_unsure = problems.may_hide("currency");
        for Ware { template, price, .. } in
            wares().filter(|ware| ware.price == 0 || (ware.currency.is_none() && !is_unsure))
        {
            let value = catalog.and_then(|c| c.get(*template.get_ref())).map_or(0, |t| t.value);
            if *price < value {
                let message = format!(
                    "the price {price} is below the item's value {value}: selling it back would mint money"
                );
                problems.add(file.problem(template.span(), message));
            }
        }
        Some(read)
    }
}

impl RecipesFile {
    fn load(reader: &Reader, catalog: Option<&Catalog>, problems: &mut Problems) -> Option<Self> {
        let (file, read) = TomlFile::load_optional::<Self>(reader, "recipes.toml", problems)?;
        let in_recipes =
            read.recipe.values().flat_map(|recipe| recipe.inputs.iter().chain(&recipe.outputs));
        let counts = in_recipes.chain(read.upgrade.iter().flat_map(|step| &step.inputs));
        check_templates(counts.map(|count| &count.template), &file, catalog, problems);
        let stacks = |output: &ItemCount| {
            catalog
                .and_then(|it| it.get(output.template()))
                .is_some_and(|it| it.max_stack > 1 || it.is_currency)
        };
        let unsignable =
            read.recipe.iter().filter(|(_, it)| it.signed && it.outputs.iter().all(stacks));
        let why = "`signed` needs an output that does not stack";
        file.complain(
            unsignable.map(|(name, _)| (vec!["recipe", name, "signed"], why.into())).collect(),
            problems,
        );
        Some(read)
    }
}

impl LootFile {
    fn load(reader: &Reader, catalog: Option<&Catalog>, problems: &mut Problems) -> Option<Self> {
        let (file, read) = TomlFile::load_optional::<Self>(reader, "loot.toml", problems)?;
        let entries = || read.loot.values().flat_map(|table| &table.items);
        check_templates(entries().map(|entry| &entry.template), &file, catalog, problems);
        for entry in entries() {
            let Some(template) = catalog.and_then(|c| c.get(entry.template())) else { continue };
            if entry.quantity.max > template.max_stack {
                let message = format!("an entry is one stack: at most {}", template.max_stack);
                problems.add(file.problem(entry.template.span(), message));
            }
        }
        Some(read)
    }
}

pub(crate) fn check_templates<'a>(
    templates: impl Iterator<Item = &'a Spanned<TemplateId>>,
    file: &TomlFile,
    catalog: Option<&Catalog>,
    problems: &mut Problems,
) {
    let Some(catalog) = catalog else { return };
    for template in templates.filter(|template| catalog.get(*template.get_ref()).is_none()) {
        let message = format!("template {} is not in items.csv", template.get_ref());
        problems.add(file.problem(template.span(), message));
    }
}
