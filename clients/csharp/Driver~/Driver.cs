using System.Globalization;
using System.Text.Json;
using Zoneline.Proto;

namespace Zoneline.Conformance;

/// <summary>Carries out the commands of the conformance suite: see docs/conformance.md.</summary>
internal sealed class Driver
{
    private readonly Client _client = new();

    private Driver()
    {
        _client.Reconnecting += _ => Write(new { @event = "disconnected" });
        _client.Resumed += () => Write(new { @event = "resumed" });
        _client.Closed += reason => Write(new { @event = "closed", code = Math.Max(0, (int)reason.Code) });
        _client.On<S_ZoneEntered>(it => Write(new { @event = "zone", zone = it.Zone }));
        _client.On<S_Chat>(it => Write(new { @event = "chat", from = it.From, text = it.Text }));
        _client.On<S_Notice>(it =>
        {
            var (source, target) = (it.Source, it.Target);
            if (it.Kind == NoticeKind.Hit) Write(new { @event = "hit", source, target, amount = it.Amount });
            if (it.Kind == NoticeKind.Died) Write(new { @event = "died", source, target });
        });
    }

    private WorldMirror Mirror => _client.Mirror;

    private static void Main() => PollLoop.Run(new Driver().RunAsync);

    private static void Write(object line) => Console.WriteLine(JsonSerializer.Serialize(line));

    private async Task RunAsync()
    {
        while (await Task.Run(Console.ReadLine) is { } line)
        {
            try
            {
                Write(await AnswerAsync(JsonSerializer.Deserialize<Dictionary<string, string>>(line)!));
            }
            catch (ZonelineException failure)
            {
                Write(failure.Code switch
                {
                    ErrorCode.Timeout => new { error = "timeout" },
                    ErrorCode.Interrupted => new { error = "interrupted" },
                    _ when _client.EndReason != null => new { error = "closed" },
                    _ => new { error = "refused", code = (int)failure.Code },
                });
            }
        }
        await _client.CloseAsync();
    }

    private async Task<object> AnswerAsync(Dictionary<string, string> command)
    {
        float Number(string key) => float.Parse(command[key], CultureInfo.InvariantCulture);
        IEnumerable<InventoryItem> Stacks() =>
            Mirror.Inventory.Items.Where(it => it.TemplateId == uint.Parse(command["template"]));

        switch (command["do"])
        {
            case "connect": await _client.ConnectAsync(command["url"]); break;
            case "timeout": _client.Timeout = TimeSpan.FromMilliseconds(Number("ms")); break;
            case "login": await _client.RegisterAsync(command["account"], command["password"]); break;
            case "enter": await _client.EnterAsync(command["character"], create: true); break;
            case "move": _client.MoveTo(Number("x"), Number("y")); break;
            case "use": await UseAsync(Stacks().First()); break;
            case "portal": await _client.CallAsync(new C_ActReq { UsePortal = command["zone"] }); break;
            case "attack": await _client.CallAsync(new C_ActReq { Attack = uint.Parse(command["entity"]) }); break;
            case "chat": await _client.CallAsync(new C_ChatReq { Text = command["text"] }); break;
            case "player":
                var (zone, revision) = (Mirror.Zone.Zone, Mirror.Inventory.Revision);
                return new { zone, entity = Mirror.Me?.EntityId ?? 0, revision };
            case "count": return new { quantity = Stacks().Sum(it => it.Quantity) };
            case "find": return Find(command["name"]);
            default: return new { error = "unknown command" };
        }
        return new { };
    }

    private Task UseAsync(InventoryItem stack) => _client.OperateAsync(
        new C_InventoryUseReq { ItemInstanceId = stack.ItemInstanceId, SlotIndex = stack.SlotIndex });

    private object Find(string name)
    {
        if (Mirror.Entities.FirstOrDefault(it => it.Name == name) is not { } found) return new { entity = 0 };
        var pose = _client.PoseOf(found);
        var (entity, health) = (found.EntityId, found.Health);
        return new { entity, x = pose.X, y = pose.Y, health, max_health = found.MaxHealth };
    }
}
