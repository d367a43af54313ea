using System.Runtime.CompilerServices;
using System.Text;
using System.Text.Json;

namespace FrontierBot;

/// <summary>One player, and what a player does in any part of the game.</summary>
internal sealed class Bot
{
    private static readonly JsonSerializerOptions Json = new() { PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower };

    private readonly Dictionary<string, string> _news = [];

    private Bot(string name)
    {
        Name = name;
        Client.On<S_Custom>(push => _news[push.Kind] = Encoding.UTF8.GetString(push.Body.Span));
    }

    public string Name { get; }

    // Only a failure waits this long.
    public Client Client { get; } = new() { Timeout = TimeSpan.FromMinutes(2) };

    public WorldMirror World => Client.Mirror;

    public static async Task<Bot> RegisterAsync(string address, string name)
    {
        var bot = new Bot(name);
        await bot.Client.ConnectAsync(address);
        await bot.Client.RegisterAsync(name.ToLowerInvariant(), "a bot's password");
        return bot;
    }

    /// <summary>A new character in the outpost, with its class's weapon in hand.</summary>
    public static async Task<Bot> JoinAsync(string address, string name, string ofClass)
    {
        var bot = await RegisterAsync(address, name);
        await bot.CreateAsync(ofClass);
        await bot.Client.EnterAsync(name);
        await bot.EquipAsync(bot.World.Inventory.Items.Single(item => item.TemplateId != Items.Tonic));
        return bot;
    }

    public async Task CreateAsync(string ofClass)
    {
        await Client.CallAsync(new C_CharacterDesignReq { CharacterName = Name, Payload = Encoding.UTF8.GetBytes(ofClass) });
        var list = await Client.CallAsync(new C_CharacterListReq());
        Expect.Equal(list.Characters.Single().Custom["class"], ofClass);
    }

    /// <summary>The latest push of a kind.</summary>
    public T? News<T>(string kind) =>
        _news.TryGetValue(kind, out var body) ? JsonSerializer.Deserialize<T>(body, Json) : default;

    public Task<S_Custom> SendAsync(string kind, object? body = null) =>
        Client.CallAsync(new C_CustomReq { Kind = kind, Body = JsonSerializer.SerializeToUtf8Bytes(body ?? new { }, Json) });

    public async Task<T> AskAsync<T>(string kind, object? body = null) =>
        JsonSerializer.Deserialize<T>((await SendAsync(kind, body)).Body.Span, Json)!;

    public async Task UntilAsync(Func<bool> holds, [CallerArgumentExpression(nameof(holds))] string what = "")
    {
        try
        {
            await Client.WaitUntilAsync(holds);
        }
        catch (ZonelineException late) when (late.Code == ErrorCode.Timeout)
        {
            throw new TimeoutException($"{Name}, in the {World.Zone.Zone}, waited in vain for {what}");
        }
    }

    public InventoryItem? Carried(uint template) => World.Inventory.Items.Find(item => item.TemplateId == template);

    public Task EquipAsync(InventoryItem item) =>
        Client.OperateAsync(new C_EquipReq { ItemInstanceId = item.ItemInstanceId });

    public Entity? InView(string name) => World.Entities.FirstOrDefault(entity => entity.Name == name);

    /// <summary>The id of the entity of this name, once one is in view.</summary>
    public async Task<uint> FindAsync(string name)
    {
        uint? id = null;
        await UntilAsync(() => (id = InView(name)?.EntityId) != null, name);
        return id!.Value;
    }

    public async Task<uint> ApproachAsync(string name)
    {
        var id = await FindAsync(name);
        await ApproachAsync(id);
        return id;
    }

    /// <summary>Walks up to something that stands still.</summary>
    public async Task ApproachAsync(uint id)
    {
        var at = World.PositionOf(World.Entities.Find(id)!);
        // Once this is answered, no earlier action can end.
        await Client.CallAsync(new C_ActReq { Stop = true });
        S_ActionEnded? end = null;
        using var listening = Client.On<S_ActionEnded>(push => end = push);
        await Client.CallAsync(new C_ActReq { MoveTo = new Point { X = (float)at.X, Y = (float)at.Y, Z = (float)at.Z } });
        await UntilAsync(() => end != null, "the end of its walk");
        Expect.Equal(end!.Code, ErrorCode.None);
    }

    public async Task TravelAsync(string zone)
    {
        await Client.CallAsync(new C_ActReq { UsePortal = zone });
        await ArriveAsync(zone);
    }

    public Task ArriveAsync(string zone) => UntilAsync(() => World.Zone.Zone == zone, zone);

    /// <summary>Attacks until the target is gone, which it may be already.</summary>
    public async Task FightAsync(uint target)
    {
        try
        {
            await Client.CallAsync(new C_ActReq { Attack = target });
        }
        catch (ZonelineException refusal) when (refusal.Code == ErrorCode.NoSuchEntity)
        {
            // The news of its going is on the way.
        }
        await UntilAsync(() => World.Entities.Find(target) == null);
    }
}
