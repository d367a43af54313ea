namespace FrontierBot;

/// <summary>One of each class hunts in a layer of its own, and then all race for the one prize.</summary>
internal static class Hunt
{
    private sealed record Hunter(string Name, string Class, uint Weapon, string Spell);

    private static readonly Hunter[] Hunters =
    [
        new("Wanda", "warden", Items.IronMaul, "hammer_blow"),
        new("Rafe", "ranger", Items.LongRifle, "aimed_shot"),
        new("Shona", "shaman", Items.BoneStaff, "haunt"),
    ];

    public static async Task PlayAsync(string address)
    {
        var bard = await Bot.RegisterAsync(address, "Bard");
        await Expect.RefusalAsync(bard.CreateAsync("bard"), "Choose a class");
        await bard.Client.CloseAsync();

        var bots = await Task.WhenAll(Hunters.Select(hunter => PrepareAsync(address, hunter)));
        Expect.Equal(bots.DistinctBy(bot => bot.World.Zone.Layer).Count(), bots.Length);

        string? announced = null;
        bots[0].Client.On<S_Chat>(line => announced = line.Text.Contains("has felled") ? line.Text : announced);
        await Task.WhenAll(bots.Select(FightTheColossusAsync));
        await bots[0].UntilAsync(() => announced != null);

        var prizes = await Task.WhenAll(bots.Select(CollectPrizesAsync));
        Expect.Equal(prizes.Sum(), 1);
        Expect.Equal(announced, $"{bots[Array.IndexOf(prizes, 1)].Name} has felled the Colossus.");
    }

    private static async Task<Bot> PrepareAsync(string address, Hunter hunter)
    {
        var bot = await Bot.JoinAsync(address, hunter.Name, hunter.Class);
        Expect.Equal(bot.World.Inventory.Equipment.Single().TemplateId, hunter.Weapon);
        await bot.UntilAsync(() => bot.World.Me!.Properties.GetValueOrDefault("class") == hunter.Class);
        await bot.UntilAsync(() => bot.World.Sheet.Spells.Select(spell => spell.Name).SequenceEqual([hunter.Spell]));

        var foreign = Hunters.First(other => other != hunter);
        var trader = await bot.ApproachAsync("Trader");
        await bot.Client.OperateAsync(new C_BuyReq { EntityId = trader, TemplateId = foreign.Weapon, Quantity = 1 });
        await Expect.RefusalAsync(bot.EquipAsync(bot.Carried(foreign.Weapon)!), $"Only a {foreign.Class}");

        await bot.TravelAsync("wilds");
        await SkinABoarAsync(bot);
        await WoundTheColossusAsync(bot, hunter.Spell);
        return bot;
    }

    private static async Task SkinABoarAsync(Bot bot)
    {
        // Dusk may take the prey away.
        while (bot.World.Sheet.Experience == 0)
        {
            await bot.FightAsync(await bot.FindAsync("Boar"));
            await bot.Client.CallAsync(new C_CharacterSheetReq());
        }
        Entity? Loot() => bot.World.Entities.FirstOrDefault(entity => entity.Kind == EntityKind.Loot);
        await bot.UntilAsync(() => Loot() != null);
        var loot = Loot()!.EntityId;
        await bot.ApproachAsync(loot);
        await bot.Client.OperateAsync(new C_TakeAllReq { EntityId = loot });
        Expect.Equal(bot.Carried(Items.BoarHide)?.Quantity, 1u);
    }

    private static async Task WoundTheColossusAsync(Bot bot, string spell)
    {
        var colossus = await bot.ApproachAsync("Colossus");
        Expect.Equal(Math.Round(bot.World.PositionOf(bot.World.Me!).Z), 4);
        var hasHit = false;
        using var listening = bot.Client.On<S_Notice>(notice => hasHit |= notice.Spell == spell && notice.Amount > 0);
        await bot.Client.CallAsync(new C_ActReq { Cast = new Cast { Spell = spell, EntityId = colossus } });
        await bot.UntilAsync(() => hasHit);
    }

    private static Task FightTheColossusAsync(Bot bot) => bot.FightAsync(bot.InView("Colossus")!.EntityId);

    private static async Task<int> CollectPrizesAsync(Bot bot)
    {
        await bot.TravelAsync("outpost");
        await bot.ApproachAsync("Mailbox");
        foreach (var letter in (await bot.Client.CallAsync(new C_MailListReq())).Letters)
        {
            await bot.Client.OperateAsync(new C_MailTakeReq { LetterId = letter.LetterId });
        }
        return bot.World.Inventory.Items.Count(item => item.TemplateId == Items.HeartOfTheMesa);
    }
}
