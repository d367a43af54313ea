namespace Zoneline.Tests;

/// <summary>The mirror, prediction and smoothing, on a clock that the test sets.</summary>
internal static class WorldTests
{
    private const float Speed = 5, Step = Speed * 0.01f;

    public static void AnArcFollowsItsCircleAndATurnStartsOnIt()
    {
        var field = new Field();
        var other = field.Show(new() { StartTick = 100, Speed = MathF.PI, TurnRate = MathF.PI / 2, Z = -4, Climb = 2 });
        Near(4, field.Client.Mirror.PositionOf(other, 140).Y);
        field.Peer.Write(new S_WorldUpdate { Tick = 120, TurnedIds = { 2, 9, 2 }, TurnedHeadings = { 0, 1 } });
        var pose = field.Client.Mirror.PositionOf(other, 140);
        Near(2 + Math.PI, pose.X);
        Near(2, pose.Y);
        Near(0, pose.Z);
    }

    public static void PredictionStartsAtOnceAndStopsAtWallsFencesAndShutDoors()
    {
        var door = new Door { Name = "gate", Area = new() { Left = 4, Width = 1, Height = 3 } };
        (Action<S_ZoneEntered> Change, double End)[] cases =
        [
            (_ => { }, 9.98),
            (zone => zone.Fences.Add(new() { Left = 6, Top = 1, Height = 2 }), 5.98),
            (zone => zone.Fences.AddRange([new() { Left = 6, Height = 1 }, new() { Left = 3, Top = 1, Width = 5 }]), 9.98),
            (zone => zone.Doors.Add(door), 3.98),
            (zone =>
            {
                (zone.IsLevel, zone.Bounds) = (true, new() { Left = 0.5f, Top = 1.2f, Width = 19.2f, Height = 1 });
                zone.Doors.Add(door);
                zone.WallRuns.Clear();
            }, 19.98),
        ];
        foreach (var (change, end) in cases)
        {
            var field = new Field(change);
            field.Client.Steer(0);
            var xs = field.Film(field.Me, 4000);
            Near(2 + Step, xs[1]);
            Near(end, xs[^1]);
        }
    }

    public static void AnAcknowledgementReplaysTheLaterInputsWithoutAJump()
    {
        var field = new Field(roundTripMs: 200);
        field.Client.MoveTo(9, 1.5f);
        var xs = field.Film(field.Me, 100);
        field.Client.Steer(0, throttle: 0);
        xs.AddRange(field.Film(field.Me, 150));
        field.Move(1, new() { StartTick = 109, X = 2, Y = 1.5f, Speed = Speed }, inputAck: 1);
        xs.AddRange(field.Film(field.Me, 100));
        field.Move(1, new() { StartTick = 111, X = 2.5f, Y = 1.5f }, inputAck: 2);
        xs.AddRange(field.Film(field.Me, 1200));
        True(LargestStep(xs) <= Step + 0.001 && xs.Max() < 2.501);
        Near(2.5, xs[^1]);
    }

    public static void AnotherWhoStopsIsOvershotOnlyIfTheNewsIsLateAndIsEasedBack()
    {
        foreach (var (lateMs, overshoots) in new[] { (50, false), (300, true) })
        {
            var field = new Field();
            var other = field.Show(new() { StartTick = 100, Speed = Speed });
            var xs = field.Film(other, 1000 + lateMs);
            field.Move(2, new() { StartTick = 120, X = 5 });
            xs.AddRange(field.Film(other, 1200));
            Equal((overshoots, true), (xs.Max() > 5.001, LargestStep(xs) < 2.5 * Step));
            Near(5, xs[^1]);
        }
    }

    public static void ATeleportIsNotSmoothedAndAHeightIs()
    {
        var field = new Field();
        var xs = field.Film(field.Me, 100);
        field.Move(1, new() { StartTick = 102, X = 18 });
        Equal("2 18", Joined(xs.Concat(field.Film(field.Me, 300)).Distinct()));
        field.Move(1, new() { StartTick = 103, X = 18, Z = 1 });
        True(field.Client.PoseOf(field.Me).Z < 0.2);
        field.Film(field.Me, 1000);
        Near(1, field.Client.PoseOf(field.Me).Z);
    }

    public static void NoWalkIsPredictedUnderAStunOrAfterAnAction()
    {
        var field = new Field();
        field.Client.Steer(0);
        Status stunned = new() { EntityId = 1, Effects = { new() { Kind = EffectKind.Stun } } };
        field.Peer.Write(new S_WorldUpdate { Tick = 100, Statuses = { stunned } });
        field.Client.Steer(0);
        var xs = field.Film(field.Me, 500);
        field.Peer.Write(new S_WorldUpdate { Tick = 110, Statuses = { new() { EntityId = 1 } } });
        field.Client.Steer(0);
        _ = field.Client.CallAsync(new C_ActReq { Stop = true });
        Equal("2", Joined(xs.Concat(field.Film(field.Me, 500)).Distinct()));
        field.Client.Steer(0);
        _ = field.Client.CallAsync(new C_ActReq { Strike = 2 });
        Near(2 + Step, field.Film(field.Me, 20)[1]);
    }

    public static void EntitiesChangeInPlaceAndShareNothingWithLaterUpdates()
    {
        var (_, client, peer) = Script.Game();
        var entities = client.Mirror.Entities;
        Entity lever = new() { EntityId = 2, Name = "Lever", Properties = { ["a"] = "1", ["b"] = "2" } };
        peer.Write(new S_WorldUpdate { Appeared = { lever, new() { EntityId = 3, Status = new() { Mount = "Pony" } } } });
        peer.Write(new S_WorldUpdate
        {
            Removed = { 3 },
            Appeared = { new() { EntityId = 4, Name = "Wolf" } },
            Healths = { new() { EntityId = 2, Health_ = 3, MaxHealth = 4 }, new() { EntityId = 3 } },
            Properties = { new() { EntityId = 2, Values = { ["a"] = "", ["c"] = "3" } } },
        });
        var seen = entities.Find(2);
        Equal(("Lever", 3u, 4u, "b c"), (seen.Name, seen.Health, seen.MaxHealth, Joined(seen.Properties.Keys.OrderBy(it => it))));
        Equal((3, null, null), (entities.Count, entities.Find(3), entities.Find(4).Status));
        peer.Write(new S_WorldUpdate { Properties = { new() { EntityId = 2, Whole = true, Values = { ["d"] = "4" } } } });
        Equal("d", Joined(seen.Properties.Keys));
    }

    public static void SidesGoByFactionsAndOwners()
    {
        var (_, client, peer) = Script.Game();
        peer.Write(new S_CharacterSheet { EnemyFactions = { "orcs" } });
        peer.Write(new S_WorldUpdate
        {
            Statuses = { new() { EntityId = 1, Faction = "town" } },
            Appeared =
            {
                new() { EntityId = 2, Hostile = true },
                new() { EntityId = 3, Hostile = true, Status = new() { Faction = "elves" } },
                new() { EntityId = 4, Status = new() { Faction = "orcs" } },
                new() { EntityId = 5, Hostile = true, Status = new() { Owner = 1 } },
                new() { EntityId = 6, Status = new() { Owner = 4 } },
            },
        });
        Equal("2 4 6", Joined(client.Mirror.Entities.Where(client.Mirror.IsEnemy).Select(it => it.EntityId)));
    }

    public static void SidesGoByTeamsAloneIfBothHaveOne()
    {
        var (_, client, peer) = Script.Game();
        string Enemies() => Joined(client.Mirror.Entities.Where(client.Mirror.IsEnemy).Select(it => it.EntityId));
        peer.Write(new S_CharacterSheet { EnemyFactions = { "orcs" } });
        peer.Write(new S_WorldUpdate
        {
            Statuses = { new() { EntityId = 1, Team = "red" } },
            Appeared =
            {
                new() { EntityId = 2, Hostile = true },
                new() { EntityId = 3, Hostile = true, Status = new() { Team = "red", Faction = "orcs" } },
                new() { EntityId = 4, Status = new() { Team = "blue" } },
                new() { EntityId = 5, Status = new() { Owner = 1, Team = "red" } },
                new() { EntityId = 6, Status = new() { Owner = 99, Team = "blue" } },
                new() { EntityId = 7 },
            },
        });
        Equal("2 4 6", Enemies());
        peer.Write(new S_WorldUpdate { Statuses = { new() { EntityId = 1, Team = "blue" } } });
        Equal("2 3", Enemies());
        peer.Write(new S_WorldUpdate { Statuses = { new() { EntityId = 1 } } });
        Equal("2 3", Enemies());
    }

    public static void DoorsAndQuestsAreReplacedAndAResumeForgetsWhatIsSentAgain()
    {
        var field = new Field(zone =>
        {
            zone.Doors.Add(new() { Name = "gate", Area = new() { Left = 4, Width = 1, Height = 3 } });
            zone.Fences.Add(new() { Left = 3, Top = 1, Width = 5 });
        });
        var (mirror, peer) = (field.Client.Mirror, field.Peer);
        Equal((true, false, false), (mirror.IsFenced(3.5, 2, 3.5, 0), mirror.IsFenced(8.5, 2, 8.5, 0), mirror.IsFenced(0, 0, 1e300, 0)));
        var (doors, wasOpen) = (mirror.Doors, mirror.IsOpen(4.5, 1));
        peer.Write(new S_DoorChanged { Name = "gate", Open = true });
        Equal((false, false, true, true), (wasOpen, doors[0].Open, mirror.Doors[0].Open, mirror.IsOpen(4.5, 1)));
        foreach (var name in new[] { "a", "b" }) peer.Write(new S_Quest { Quest = name, State = QuestState.Active });
        var before = mirror.Quests;
        peer.Write(new S_Quest { Quest = "a", State = QuestState.Finished });
        peer.Write(new S_Trade { TradeId = 3 });
        Equal(("a b", "b", 3ul), (Joined(before.Keys), Joined(mirror.Quests.Keys), mirror.Trade.TradeId));
        peer.Write(new S_ResumeRes());
        Equal((0, null), (mirror.Quests.Count, mirror.Trade));
    }

    public static void UpdatesMakeNoGarbage() => Equal(0, new Benchmark().Run(rounds: 2).Bytes);

    public static void EachEnginesModelFacesTheWayThatItWalks()
    {
        const double Radians = Math.PI / 180;
        // The position of (1, 2, 3), and where the engine's rotation turns a model's front.
        (Axes, (float, float, float), Func<double, (double, double, double)>)[] engines =
        [
            (Axes.Unity3D, (-1, 3, 2), angle => (Math.Sin(angle * Radians), 0, Math.Cos(angle * Radians))),
            (Axes.Godot3D, (1, 3, 2), angle => (-Math.Sin(angle), 0, -Math.Cos(angle))),
            (Axes.Unity2D(2), (2, -4, 0), angle => (Math.Cos(angle * Radians), Math.Sin(angle * Radians), 0)),
            (Axes.Godot2D(16), (16, 32, 0), angle => (Math.Cos(angle), Math.Sin(angle), 0)),
        ];
        foreach (var (axes, (x, y, z), front) in engines)
        {
            Equal((x, y, z), axes.PositionOf(new(1, 2, 3)));
            var point = axes.PointAt(x, y, z);
            Equal((1f, 2f, z == 0 ? null : (float?)3), (point.X, point.Y, point.Z));
            var (dx, dy, dz) = front(axes.RotationOf(new(0, 0, 0, heading: Math.Atan2(2, 1))));
            var ahead = axes.PointAt((float)dx, (float)dy, (float)dz);
            Near(Math.Atan2(2, 1), Math.Atan2(ahead.Y, ahead.X));
            Near(Math.Atan2(2, 1), axes.HeadingAlong(x, y, z));
        }
    }

    private static double LargestStep(List<double> xs) => xs.Zip(xs.Skip(1), (a, b) => Math.Abs(a - b)).Max();

    /// <summary>20 by 3 tiles with a wall at (10, 1), entered at tick 100.</summary>
    private sealed class Field
    {
        private readonly Script _script;

        public Field(Action<S_ZoneEntered> change = null, int roundTripMs = 0)
        {
            var you = new Entity { EntityId = 1, Health = 1, Motion = new() { X = 2, Y = 1.5f } };
            var zone = new S_ZoneEntered { Tick = 100, TickHz = 20, Speed = Speed, You = you, WallRuns = { 30, 1 } };
            zone.Bounds = new() { Width = 20, Height = 3 };
            change?.Invoke(zone);
            (_script, Client, Peer) = Script.Game(zone: zone);
            _script.Pass(roundTripMs);
            Peer.Write(new S_PingRes(), id: 1);
        }

        public Client Client { get; }

        public Peer Peer { get; }

        public Entity Me => Client.Mirror.Me;

        public Entity Show(Motion motion)
        {
            Peer.Write(new S_WorldUpdate { Tick = 100, Appeared = { new() { EntityId = 2, Motion = motion } } });
            return Client.Mirror.Entities.Find(2);
        }

        public void Move(uint id, Motion motion, uint inputAck = 0)
        {
            motion.EntityId = id;
            Peer.Write(new S_WorldUpdate { Tick = motion.StartTick, InputAck = inputAck, Motions = { motion } });
        }

        /// <summary>The x of each frame, at 100 a second.</summary>
        public List<double> Film(Entity entity, int ms)
        {
            var xs = new List<double>();
            for (; xs.Count < ms / 10; _script.Pass(10)) xs.Add(Client.PoseOf(entity).X);
            return xs;
        }
    }
}
