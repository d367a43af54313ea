namespace Zoneline.Tests;

internal static class CallTests
{
    public static void ALateReplyCompletesNoOtherCallAndStillReachesTheMirror()
    {
        var (script, client, peer) = Script.Game();
        var late = client.CallAsync(new C_InventorySnapshotReq(), TimeSpan.FromMilliseconds(100));
        script.Pass(99);
        True(!late.IsCompleted);
        script.Pass(1);
        Failed(ErrorCode.Timeout, late);
        var later = client.CallAsync(new C_InventorySnapshotReq());
        peer.Answer(new S_InventorySnapshot { Revision = 7 });
        peer.Answer(new S_Error { Code = ErrorCode.Busy });
        Failed(ErrorCode.Busy, later);
        Equal(7ul, client.Mirror.Inventory.Revision);
    }

    public static void WhatIsCancelledBeforeItsTurnIsNeverSent()
    {
        var (_, client, peer) = Script.Game();
        using var source = new CancellationTokenSource();
        _ = client.OperateAsync(new C_CraftReq());
        var queued = client.OperateAsync(new C_DestroyReq(), null, source.Token);
        var wait = client.WaitUntilAsync(() => false, Timeout.InfiniteTimeSpan, source.Token);
        source.Cancel();
        var tooLate = client.CallAsync(new C_RespawnReq(), null, source.Token);
        client.Poll();
        peer.Answer(new S_InventoryOperationResult());
        Equal((true, true, true, 0), (queued.IsCanceled, wait.IsCanceled, tooLate.IsCanceled, peer.Requests().Count()));
    }

    public static void ACancelledStartEndsTheClient()
    {
        var (script, saved) = (new Script(), Script.Game().Client.Save());
        using var source = new CancellationTokenSource();
        var restoring = script.Client.RestoreAsync(saved, source.Token);
        var peer = script.Accept();
        source.Cancel();
        script.Client.Poll();
        Equal((true, true, "Closed"), (restoring.IsCanceled, peer.IsDisposed, Joined(script.Events)));
    }

    public static void EachOperationWaitsForTheRevisionOfTheOneBefore()
    {
        var (_, client, peer) = Script.Game();
        var request = new C_CraftReq { Recipe = "dagger" };
        var (first, second) = (client.OperateAsync(request), client.OperateAsync(request));
        request.Recipe = "changed";
        _ = client.CallAsync(new C_RespawnReq());
        Equal(1, peer.Requests().Count());
        var one = (C_CraftReq)peer.Answer(new S_InventoryOperationResult { Snapshot = new() { Revision = 2 } }).Message;
        var two = (C_CraftReq)peer.Answer(new S_InventoryOperationResult { Code = ErrorCode.NoRoom }).Message;
        Equal((1ul, 2ul, "dagger", true), (one.ExpectedRevision, two.ExpectedRevision, two.Recipe, request.ClientRequestId.IsEmpty));
        True(!one.ClientRequestId.Span.SequenceEqual(two.ClientRequestId.Span));
        Done(first);
        Failed(ErrorCode.NoRoom, second);
        True(peer.Read().Message is C_RespawnReq);
    }

    public static void OpenCallsAndWaitsAreBoundedAndEndWithTheClient()
    {
        var (_, client, peer) = Script.Game();
        Task[] Both() => [client.CallAsync(new C_CatalogReq()), client.WaitUntilAsync(() => false)];
        var open = Enumerable.Range(0, 1024).SelectMany(_ => Both()).ToList();
        foreach (var task in Both()) Failed(ErrorCode.QueueFull, task);
        client.Dispose();
        foreach (var task in open.Concat(Both())) Failed(ErrorCode.Closed, task);
        True(peer.IsDisposed);
    }

    public static void RequestIdsWrapPastThoseThatAreReserved()
    {
        var (calls, ids) = (new Calls(() => 0, uint.MaxValue), new List<uint>());
        calls.Release(frame => ids.Add(frame.Id));
        for (var count = 0; count < 2; count++) calls.Add(new C_PingReq(), new(new(), 0, default));
        Equal("4294967295 3", Joined(ids));
    }

    public static void MessagesAndCodesOfALaterServerDoNoHarmEvenInPieces()
    {
        var (_, client, peer) = Script.Game();
        var (call, odd) = (client.CallAsync(new C_RespawnReq()), client.CallAsync(new C_RespawnReq()));
        byte[] novelty = [12, 0, 0, 0, 0xFF, 0x7F, 0, 0, 0, 0, 0xFF, 0xFF];
        var refusal = Peer.Bytes(new S_Error { Code = (ErrorCode)999 }, peer.Read().Id);
        foreach (var next in novelty.Concat(refusal)) peer.Write([next]);
        Failed((ErrorCode)999, call);
        peer.Answer(new S_Party { Members = { new string('x', 200_000) } });
        Failed(ErrorCode.Malformed, odd);
        Equal(200_000, client.Mirror.Party[0].Length);
    }

    public static void AListenersFaultComesOutOfPollAndCostsNothing()
    {
        var (_, client, peer) = Script.Game();
        var heard = new List<string>();
        var faulty = client.On<S_Chat>(_ => client.Poll());
        client.On<S_Chat>(chat => heard.Add(chat.Text));
        var both = Peer.Bytes(new S_Chat { Text = "a" }).Concat(Peer.Bytes(new S_Party { Members = { "Ann" } }));
        Throws<InvalidOperationException>(() => peer.Write(both.ToArray()));
        faulty.Dispose();
        peer.Write(new S_Chat { Text = "b" });
        Equal(("a b", "Ann"), (Joined(heard), Joined(client.Mirror.Party)));
    }

    public static void LagProbesAreEchoedAndAnOlderServersRefusalIsNotReported()
    {
        var (_, client, peer) = Script.Game();
        var (errors, sent) = (new List<ErrorCode>(), new List<Opcode>());
        client.On<S_Error>(error => errors.Add(error.Code));
        client.FrameSent += frame => sent.Add(frame.Message.Opcode);
        peer.Unread.Clear();
        peer.DescribeWorld();
        peer.Write(new S_LagProbe { Token = 4_000_000_000 });
        peer.Write(new S_Error { Code = ErrorCode.UnknownOpcode });
        peer.Write(new S_Error { Code = ErrorCode.RateLimited });
        Equal("0 4000000000", Joined(peer.Unread.Select(it => it.Message).OfType<C_LagEchoInput>().Select(it => it.Token)));
        Equal(("RateLimited", 2), (Joined(errors), sent.Count(it => it == Opcode.C_LagEchoInput)));
    }

    public static void ClosingLogsOutAndEndsWithoutAReplyToo()
    {
        var (script, client, peer) = Script.Game();
        var closing = client.CloseAsync();
        True(peer.Read().Message is C_LogoutReq);
        Failed(ErrorCode.Closed, client.CallAsync(new C_CatalogReq()));
        script.Pass(2000);
        Done(closing);
        Equal(("Closed", null), (Joined(script.Events), client.Save()));
    }

    public static async Task MisuseIsExplained()
    {
        var (_, client, _) = Script.Game();
        Throws<ArgumentException>(() => client.Steer(float.NaN));
        Throws<ArgumentException>(() => new Client().RestoreAsync("{}"));
        Throws<ArgumentException>(() => new Client(new() { TrustedRootsPem = "none" }));
        Has("once", Throws<InvalidOperationException>(() => Done(client.ConnectAsync("a:1"))).Message);
        Has("ConnectAsync", Throws<InvalidOperationException>(() => Done(new Client().LoginAsync("a", "b"))).Message);
        await Task.Run(() =>
        {
            Has("thread", Throws<InvalidOperationException>(() => client.MoveTo(1, 1)).Message);
            Has("PollLoop", Throws<InvalidOperationException>(() => Done(new Script().Client.ConnectAsync("a:1"))).Message);
        });
    }

    public static Task ALoopOfOnesOwnNeedsNoSynchronizationContext() => Task.Run(() =>
    {
        var script = new Script();
        script.Client.Poll();
        var connecting = script.Client.ConnectAsync("home:1");
        var peer = script.Accept();
        Done(connecting);
        var login = script.Client.LoginWithTokenAsync("jwt");
        Equal("jwt", ((C_LoginReq)peer.Answer(new S_LoginRes()).Message).Token);
        Done(login);
    });
}
