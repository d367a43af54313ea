use zoneline_client::{Client, Error, proto};

async fn play(url: &str) -> Result<String, Error> {
    let client = Client::connect(url).await?;
    client.register("ann", "correct horse").await?;
    client.enter("Ann", true).await?;

    let potions = client.mirror(|mirror| mirror.inventory().items[0].item_instance_id);
    let drink = proto::CInventoryUseReq { item_instance_id: potions, ..Default::default() };
    client.operate(drink).await?;

    let to_forest = proto::c_act_req::Action::UsePortal("forest".into());
    client.call(proto::CActReq { action: Some(to_forest) }).await?;
    client.wait_until(|mirror| mirror.zone().zone == "forest").await?;
    let left = client.mirror(|mirror| mirror.inventory().items[0].quantity);
    Ok(format!("In the forest, with {left} potions"))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    play("127.0.0.1:7777").await.map(|news| println!("{news}"))
}
