namespace Zoneline.Tests;

/// <summary>Against the real server.</summary>
internal static class ServerTests
{
    public static Task PlaysOverTcp() => Play(Server.Shared.Url());

    public static Task PlaysOverWebSocket() => Play(Server.Shared.Url("ws"));

    public static async Task PlaysThroughTheWebGlPlugin()
    {
        Runner.Owned(new BrowserSocket());
        static ClientOptions InABrowser() => new() { Transport = uri => new WebGlTransport(uri) };
        await Play(Server.Shared.Url("ws"), InABrowser());
        await Fails(ErrorCode.Disconnected, NewClient(InABrowser()).ConnectAsync($"{Server.Shared.Url("ws")}/nowhere"));
        Has("only ws://", (await Fails(ErrorCode.Disconnected, NewClient(InABrowser()).ConnectAsync(Server.Shared.Url()))).Message);
    }

    public static async Task RefusalsHaveTheirCodes()
    {
        var server = Runner.Owned(new Server("min_client_build = 5"));
        var client = NewClient();
        await client.ConnectAsync(server.Url());
        await Fails(ErrorCode.ClientTooOld, client.RegisterAsync("ann", Password));
        var player = await NewPlayer(server.Url(), new() { ClientBuild = 5 });
        var stranger = NewClient(new() { ClientBuild = 5 });
        await stranger.ConnectAsync(server.Url("ws"));
        await Fails(ErrorCode.BadCredentials, stranger.LoginAsync(player.Mirror.Me.Name, "wrong horse"));
        await Fails(ErrorCode.NoSuchCharacter, player.CallAsync(new C_ReportReq { CharacterName = "Nobody", Text = "Rude" }));
        var lost = await Fails(ErrorCode.Disconnected, NewClient().ConnectAsync($"{server.Url("ws")}/nowhere"));
        Has("404", lost.Message);
        server.Admin($"kick {player.Mirror.Me.Name}");
        await Fails(ErrorCode.Kicked, player.WaitUntilAsync(() => false));
    }

    public static async Task PlayersSeeAndHearEachOtherAndCrossZones()
    {
        var (ann, bob) = (await NewPlayer(Server.Shared.Url()), await NewPlayer(Server.Shared.Url("ws")));
        var (id, thread, heard) = (ann.Mirror.Me.EntityId, Environment.CurrentManagedThreadId, ("", 0));
        bob.On<S_Chat>(chat => heard = (chat.Text, Environment.CurrentManagedThreadId));
        await ann.CallAsync(new C_ChatReq { Channel = ChatChannel.Zone, Text = "Grüß dich 🐺" });
        await bob.WaitUntilAsync(() => heard == ("Grüß dich 🐺", thread));
        await WalkTo(ann, 23, 15);
        await bob.WaitUntilAsync(() => bob.Mirror.Entities.Find(id) is { } her && IsAt(bob, her, 23, 15));
        ann.MoveTo(39, 15);
        await ann.WaitUntilAsync(() => ann.Mirror.Zone.Zone == "forest");
        await bob.WaitUntilAsync(() => bob.Mirror.Entities.Find(id) == null);
    }

    public static async Task AnOperationTakesEffectOnceUnderItsId()
    {
        var client = await NewPlayer(Server.Shared.Url());
        var (drink, stale) = (Drink(client), Drink(client));
        (drink.ClientRequestId, stale.ExpectedRevision) = (RequestIds.New(), client.Mirror.Inventory.Revision);
        Equal((false, true), ((await client.OperateAsync(drink)).Duplicate, (await client.OperateAsync(drink)).Duplicate));
        await Fails(ErrorCode.RevisionMismatch, client.OperateAsync(stale));
        Equal(9u, Potions(client).Quantity);
    }

    public static async Task AnOperationOutlastsACrashOfTheServer()
    {
        var server = Runner.Owned(new Server());
        var client = await NewPlayer(server.Url(), new() { Transport = _ => new TcpTransport(new(server.Url())) });
        var (events, drinking) = (Record(client), client.OperateAsync(Drink(client)));
        // Nothing polls meanwhile, so the server dies before or after the commit.
        server.Restart();
        await drinking;
        await client.OperateAsync(Drink(client));
        Equal((8u, "reconnecting resumed"), (Potions(client).Quantity, Joined(events)));
    }

    public static async Task ASavedSessionGoesOnInAnotherClientUntilALogout()
    {
        var first = await NewPlayer(Server.Shared.Url("ws"));
        var (saved, second) = (first.Save(), NewClient());
        first.Dispose();
        await second.RestoreAsync(saved);
        Equal((first.Mirror.Me.Name, 10u), (second.Mirror.Me.Name, Potions(second).Quantity));
        await second.CloseAsync();
        await Fails(ErrorCode.ResumeExpired, NewClient().RestoreAsync(saved));
    }

    public static async Task EnteringWaitsInTheLoginQueue()
    {
        var server = Runner.Owned(new Server("max_online = 1"));
        var inside = await NewPlayer(server.Url());
        var ((client, name), places) = (await NewAccount(server.Url()), new List<uint>());
        client.On<S_LoginQueue>(queue => places.Add(queue.Place));
        var entering = client.EnterAsync(name, create: true);
        await client.WaitUntilAsync(() => places.Count > 0);
        await inside.CloseAsync();
        await client.WaitUntilAsync(() => entering.IsCompleted);
        await entering;
        Equal(("1 0", name), (Joined(places.Distinct()), client.Mirror.Me.Name));
    }
}
