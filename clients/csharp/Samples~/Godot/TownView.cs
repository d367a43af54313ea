#nullable enable

using Godot;
using Zoneline;

/// <summary>Put it on a Node2D. It draws a dot for each entity, and walks to each click.</summary>
public partial class TownView : Node2D
{
    private readonly Axes _axes = Axes.Godot2D(pixelsPerTile: 16);
    private readonly Client _client = new();

    public override async void _Ready()
    {
        _client.Closed += reason => GD.Print(reason.Message);
        await _client.ConnectAsync("127.0.0.1:7777");
        await _client.RegisterAsync("ann", "correct horse");
        await _client.EnterAsync("Ann", create: true);
    }

    public override void _Process(double delta)
    {
        _client.Poll();
        QueueRedraw();
    }

    public override void _Draw()
    {
        foreach (var entity in _client.Mirror.Entities)
        {
            var (x, y, _) = _axes.PositionOf(_client.PoseOf(entity));
            DrawCircle(new Vector2(x, y), 6, _client.Mirror.IsEnemy(entity) ? Colors.Red : Colors.White);
        }
    }

    public override void _UnhandledInput(InputEvent @event)
    {
        if (@event is not InputEventMouseButton { Pressed: true } || _client.Mirror.Me == null) return;
        var mouse = GetLocalMousePosition();
        var goal = _axes.PointAt(mouse.X, mouse.Y);
        _client.MoveTo(goal.X, goal.Y);
    }

    public override void _ExitTree() => _client.Dispose();
}
