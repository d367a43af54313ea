namespace FrontierBot;

/// <summary>An owner buys a house and fills its chest, which a visitor cannot touch.</summary>
internal static class House
{
    public static async Task PlayAsync(string address)
    {
        var bots = await Task.WhenAll(Bot.JoinAsync(address, "Hetty", "shaman"), Bot.JoinAsync(address, "Victor", "warden"));
        var (owner, visitor) = (bots[0], bots[1]);
        await Task.WhenAll(bots.Select(bot => bot.ApproachAsync("Homestead Gate")));

        await Expect.RefusalAsync(visitor.SendAsync("house.enter", new { owner = owner.Name }), "no house");
        await owner.SendAsync("house.buy");
        await Expect.RefusalAsync(owner.SendAsync("house.buy"), "already");
        Expect.Equal(owner.World.Inventory.Money, 50ul);

        await GoToTheChestAsync(owner, owner.Name);
        var tonics = owner.Carried(Items.Tonic)!.ItemInstanceId.ToString();
        var chest = await owner.AskAsync<ChestContents>("chest.store", new { stack = tonics, count = 2, money = 30 });
        var stored = chest.Items.Single();
        Expect.Equal((stored.Template, stored.Quantity, chest.Money), (Items.Tonic, 2u, 30ul));

        await GoToTheChestAsync(visitor, owner.Name);
        await visitor.FindAsync(owner.Name);
        await Expect.RefusalAsync(visitor.SendAsync("chest.fetch", new { stack = stored.Id, count = 1 }), "not yours");

        chest = await owner.AskAsync<ChestContents>("chest.fetch", new { stack = stored.Id, count = 1, money = 10 });
        Expect.Equal((chest.Items.Single().Quantity, chest.Money), (1u, 20ul));
        Expect.Equal((owner.Carried(Items.Tonic)?.Quantity, owner.World.Inventory.Money), (2u, 30ul));
    }

    private static async Task GoToTheChestAsync(Bot bot, string owner)
    {
        await bot.SendAsync("house.enter", new { owner });
        await bot.ArriveAsync("house");
        await bot.ApproachAsync("Strongbox");
    }
}
