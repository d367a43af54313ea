namespace FrontierBot;

/// <summary>A guild of two takes the keep, and a stranger's purchase pays its tax.</summary>
internal static class Siege
{
    private const string Guild = "Red Hand";

    public static async Task PlayAsync(string address)
    {
        var bots = await Task.WhenAll(
            Bot.JoinAsync(address, "Greta", "warden"),
            Bot.JoinAsync(address, "Milo", "ranger"),
            Bot.JoinAsync(address, "Petra", "shaman"));
        var (leader, member, shopper) = (bots[0], bots[1], bots[2]);

        await leader.ApproachAsync("Guild Desk");
        await leader.Client.OperateAsync(new C_GuildCreateReq { Name = Guild });
        await leader.Client.CallAsync(new C_GuildInviteReq { CharacterName = member.Name });
        await member.Client.CallAsync(new C_GuildAcceptReq { Name = Guild });

        await Task.WhenAll(bots.Select(bot => bot.TravelAsync("keep")));
        var armourer = await shopper.ApproachAsync("Armourer");
        Expect.Equal(await PriceOfAHatAsync(shopper, armourer), 40u);

        await leader.UntilAsync(() => leader.News<KeepNews>("keep") == new KeepNews(null, IsSiege: true, IsBreached: false));
        var gate = await leader.FindAsync("Gate");
        Expect.Equal(leader.World.Doors.Single().Open, false);
        await Expect.RefusalAsync(shopper.Client.CallAsync(new C_ActReq { Attack = gate }), "", ErrorCode.CannotHarm);
        await member.FindAsync("Gate");
        await Task.WhenAll(leader.FightAsync(gate), member.FightAsync(gate));
        await leader.UntilAsync(() => leader.World.Doors.Single().Open);

        await leader.Client.CallAsync(new C_UseObjectReq { EntityId = await leader.ApproachAsync("Banner") });
        await shopper.UntilAsync(() => shopper.News<KeepNews>("keep")?.Holder == Guild);

        Expect.Equal(await PriceOfAHatAsync(shopper, armourer), 44u);
        var before = shopper.World.Inventory.Money;
        await shopper.Client.OperateAsync(new C_BuyReq { EntityId = armourer, TemplateId = Items.SteelHat, Quantity = 1 });
        Expect.Equal(before - shopper.World.Inventory.Money, 44ul);

        await member.TravelAsync("outpost");
        await member.ApproachAsync("Guild Desk");
        Expect.Equal((await member.Client.CallAsync(new C_GuildVaultReq())).Money, 4ul);
    }

    private static async Task<uint> PriceOfAHatAsync(Bot bot, uint vendor)
    {
        var shop = await bot.Client.CallAsync(new C_VendorOpenReq { EntityId = vendor });
        return shop.Wares.Single(ware => ware.TemplateId == Items.SteelHat).Price;
    }
}
