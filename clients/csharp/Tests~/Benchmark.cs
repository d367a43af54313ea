using System.Diagnostics;
using System.Net;
using System.Net.Sockets;

namespace Zoneline.Tests;

/// <summary>A crowd's updates, from a TCP socket on loopback to the mirror and its poses.</summary>
internal sealed class Benchmark
{
    private const uint InView = 500, TicksARound = 100, Arrivals = 5;
    private const int WarmUpRounds = 12;

    private readonly byte[][] _updates = Enumerable.Range(0, (int)TicksARound).Select(Update).ToArray();

    public static int Print()
    {
        var benchmark = new Benchmark();
        var (bytes, pollMicroseconds, poseMicroseconds) = benchmark.Run(rounds: 200);
        Console.WriteLine($"{200 * TicksARound} updates of {benchmark._updates[0].Length} bytes, {InView} in view: "
            + $"{bytes} bytes allocated; a median of {pollMicroseconds:F0} us to poll, and {poseMicroseconds:F0} us for all poses");
        return bytes == 0 ? 0 : 1;
    }

    public (long Bytes, double PollMicroseconds, double PoseMicroseconds) Run(int rounds)
    {
        var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        // The clock stands still, so that no ping comes due.
        using var client = new Client(new() { Now = () => 0 });
        client.Poll();
        var connecting = client.ConnectAsync(listener.LocalEndpoint.ToString());
        using var server = listener.AcceptSocket();
        listener.Stop();
        server.NoDelay = true;
        while (!connecting.IsCompleted) client.Poll();
        server.Send(Peer.Bytes(new S_ZoneEntered { TickHz = 20, You = new() { EntityId = 9999, Health = 1 } }));
        var heard = 0;
        client.On<S_WorldUpdate>(_ => heard++);
        var (polls, poses) = (new long[rounds * TicksARound], new long[rounds * TicksARound]);
        var (allocated, inputs) = (0L, new byte[1024]);
        for (var at = -WarmUpRounds * (int)TicksARound; at < polls.Length; at++)
        {
            var expected = heard + 1;
            server.Send(_updates[heard % TicksARound]);
            var (before, start) = (GC.GetAllocatedBytesForCurrentThread(), Stopwatch.GetTimestamp());
            while (heard < expected && client.EndReason == null) client.Poll();
            var polled = Stopwatch.GetTimestamp();
            foreach (var entity in client.Mirror.Entities) client.PoseOf(entity);
            var posed = Stopwatch.GetTimestamp();
            client.Steer(at % 6);
            if (at >= 0) allocated += GC.GetAllocatedBytesForCurrentThread() - before;
            if (at >= 0) (polls[at], poses[at]) = (polled - start, posed - polled);
            server.Receive(inputs);
        }
        Equal((int)InView + 1, client.Mirror.Entities.Count);
        return (allocated, MedianMicroseconds(polls), MedianMicroseconds(poses));
    }

    private static double MedianMicroseconds(long[] spans) =>
        spans.OrderBy(it => it).ElementAt(spans.Length / 2) * 1e6 / Stopwatch.Frequency;

    /// <summary>5 leave and 5 appear, 50 start a motion, 50 turn, 50 are hit, and 10 each change otherwise.</summary>
    private static byte[] Update(int round)
    {
        var (tick, update) = ((uint)round, new S_WorldUpdate { Tick = (ulong)round + 1 });
        uint Some(uint at) => 1 + (tick * Arrivals + at) % InView;
        Status Burning(uint id) => new()
        {
            EntityId = id,
            Casting = new() { Spell = "fireball", Footprint = new() { Reach = 3 } },
            Effects = { new() { Name = "burning", Kind = EffectKind.OverTime, EndTick = tick } },
        };
        Motion Walking(uint id) => new() { EntityId = id, StartTick = tick, X = id, Y = tick, Heading = 1, Speed = 5 };
        for (uint at = 0; at < Arrivals; at++)
        {
            update.Removed.Add(Some(at));
            update.Appeared.Add(new()
            {
                EntityId = Some(at),
                Name = $"Player{Some(at)}",
                Motion = Walking(0),
                Status = Burning(0),
                Properties = { ["title"] = "Baron" },
            });
        }
        update.Blows.Add(new() { Spell = "fireball" });
        for (uint at = 0; at < 50; at++)
        {
            update.Blows[0].TargetSteps.Add(1);
            update.Blows[0].Sources.Add(Some(at));
            update.Blows[0].Amounts.Add(1);
            update.Motions.Add(Walking(Some(10 + at)));
            update.TurnedIds.Add(Some(100 + at));
            update.TurnedHeadings.Add(at);
            if (at >= 10) continue;
            update.Healths.Add(new() { EntityId = Some(200 + at), Health_ = tick, MaxHealth = 100 });
            update.Statuses.Add(Burning(Some(300 + at)));
            update.Properties.Add(new() { EntityId = Some(400 + at), Values = { ["mood"] = $"{at}" } });
        }
        return Peer.Bytes(update);
    }
}
