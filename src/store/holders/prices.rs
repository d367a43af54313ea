//! What each template has sold for, by the day.

use diesel::prelude::*;
use zoneline_model::{MarketSale, TemplateId};
use zoneline_proto::MarketDay;

use crate::store::connection::Db;
use crate::store::schema::market_prices::{day, highest, lowest, money, table, template_id, units};

const DAYS_KEPT: i32 = 365;

type Row = (i32, f64, f64, f64, f64);

fn to_wire((number, count, paid, least, most): Row) -> MarketDay {
    MarketDay {
        day: number.cast_unsigned(),
        units: count as u64,
        money: paid as u64,
        lowest: least,
        highest: most,
    }
}

pub(super) fn of(db: &mut Db, template: TemplateId, most: usize) -> QueryResult<Vec<MarketDay>> {
    let latest =
        table.filter(template_id.eq(template.0.cast_signed())).order(day.desc()).limit(most as i64);
    Ok(latest
        .select((day, units, money, lowest, highest))
        .load(db)?
        .into_iter()
        .map(to_wire)
        .collect())
}

/// In the order of the templates, which is that of the locks.
pub(super) fn write(db: &mut Db, sales: &mut [MarketSale], now_ms: u64) -> QueryResult<()> {
    sales.sort_by_key(|sale| sale.template);
    for sales in sales.chunk_by(|one, other| one.template == other.template) {
        let (template, today) =
            (sales[0].template.0.cast_signed(), MarketSale::day_of(now_ms).cast_signed());
        let row = table.find((template, today));
        diesel::update(row).set(units.eq(units)).execute(db)?;
        let stored =
            row.select((day, units, money, lowest, highest)).first(db).optional()?.map(to_wire);
        let Some(sum) = sales.iter().fold(stored, |sum, sale| Some(sale.added_to(sum, now_ms)))
        else {
            continue;
        };
        let columns = (
            units.eq(sum.units as f64),
            money.eq(sum.money as f64),
            lowest.eq(sum.lowest),
            highest.eq(sum.highest),
        );
        if stored.is_some() {
            diesel::update(row).set(columns).execute(db)?;
        } else {
            diesel::insert_into(table)
                .values((template_id.eq(template), day.eq(today), columns))
                .execute(db)?;
            diesel::delete(table.filter(template_id.eq(template).and(day.lt(today - DAYS_KEPT))))
                .execute(db)?;
        }
    }
    Ok(())
}
