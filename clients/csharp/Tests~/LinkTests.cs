namespace Zoneline.Tests;

internal static class LinkTests
{
    public static void ARedirectIsAnOrdinaryZoneChangeAndUnansweredCallsFollowInOrder()
    {
        var (script, client, peer) = Script.Game();
        var saved = client.Save();
        Task[] calls = [client.CallAsync(new C_ChatReq()), client.CallAsync(new C_RespawnReq())];
        var sent = (peer.Answer(new S_Error { Code = ErrorCode.Redirected, MayResume = true }).Id, peer.Read().Id);
        peer.Redirect("tcp://forest:1");
        var there = script.Accept();
        Equal("ticket", there.LetIn().Token);
        Equal(sent, (there.Answer(new S_Done()).Id, there.Answer(new S_Done()).Id));
        Done(Task.WhenAll(calls));
        Equal(("", "forest", saved), (Joined(script.Events), client.Mirror.Zone.Zone, client.Save()));
    }

    public static void RedirectsCanComeBeforeAnyZoneAlsoToAClientThatDoesNotResume()
    {
        var script = new Script(new() { ResumeFor = TimeSpan.Zero });
        _ = script.Client.ConnectAsync("home:1");
        var (peer, entering) = (script.Accept(), script.Client.EnterAsync("Ann"));
        True(peer.Answer(new S_EnterGameRes { CharacterId = 5 }).Message is C_EnterGameReq { Resumable: false });
        foreach (var ticket in new[] { "one", "two" })
        {
            peer.Redirect("caves:1", ticket);
            peer = script.Accept();
            Equal(ticket, ((C_ResumeReq)peer.Answer(new S_ResumeRes()).Message).Token);
        }
        peer.DescribeWorld();
        peer.Answer(new S_InventorySnapshot());
        Equal(5ul, Done(entering));
        peer.Cut();
        Equal("Disconnected", Joined(script.Events));
    }

    public static void ATicketThatFailsFallsBackToTheToken()
    {
        var (script, _, peer) = Script.Game();
        peer.Redirect("forest:1");
        script.Accept().Answer(new S_Error { Code = ErrorCode.ResumeExpired });
        var home = script.Accept();
        Equal(("home", "first", "reconnecting resumed"), (home.Url.Host, home.LetIn().Token, Joined(script.Events)));
    }

    public static void ARedirectKeepsThePinAndCannotDropTheEncryption()
    {
        var pin = $"#pin={new string('a', 64)}";
        var (script, _, peer) = Script.Game(url: $"tls://home:1{pin}");
        peer.Redirect("tls://forest:2");
        var there = script.Accept();
        Equal(("forest", pin), (there.Url.Host, there.Url.Fragment));
        there.LetIn();
        there.Redirect("tcp://caves:3");
        Equal("forest", script.Accept().Url.Host);
    }

    public static void TriesGoRoundTheEndpointsUnderOneAttemptIdWhichChangesWithTheToken()
    {
        static string Attempt(FramedMessage it) => Convert.ToBase64String(((C_ResumeReq)it).AttemptId.Span);
        var (script, _, peer) = Script.Game(new() { ClientBuild = 7 });
        peer.Write(new S_Endpoints { Urls = { "tcp://other:1" } });
        peer.Dismiss(ErrorCode.ShuttingDown, mayResume: true);
        var first = Attempt(script.Accept().Answer(new S_Error { Code = ErrorCode.Busy }).Message);
        var other = script.Accept();
        Equal(("other", first), (other.Url.Host, Attempt(other.Read().Message)));
        other.Dismiss(ErrorCode.RateLimited, mayResume: false);
        var third = script.Accept();
        Equal(first, Attempt(third.LetIn("second")));
        third.Cut();
        var last = script.Accept().Answer(new S_Error { Code = ErrorCode.Banned }).Message;
        True(last is C_ResumeReq { Token: "second", ClientBuild: 7 } && Attempt(last) != first);
        Equal("reconnecting resumed reconnecting Banned", Joined(script.Events));
    }

    public static void AfterAnAbruptLossOnlyWhatIsSafeToRepeatIsResent()
    {
        static string Wire(Frame frame) => Convert.ToBase64String(Peer.Bytes(frame.Message, frame.Id));
        var (script, client, peer) = Script.Game();
        Task[] safe = [client.CallAsync(new C_CatalogReq()), client.OperateAsync(new C_CraftReq())];
        var chat = client.CallAsync(new C_ChatReq());
        var sent = (Wire(peer.Read()), Wire(peer.Read()));
        peer.Write(new S_InventorySnapshot { Revision = 9 });
        peer.Cut();
        Failed(ErrorCode.Interrupted, chat);
        var again = script.Accept();
        client.Steer(1);
        _ = client.CallAsync(new C_RespawnReq());
        again.LetIn();
        Equal(sent, (Wire(again.Answer(new S_Catalog())), Wire(again.Answer(new S_InventoryOperationResult()))));
        Done(Task.WhenAll(safe));
        True(again.Requests().Single().Message is C_RespawnReq);
    }

    public static void ACloseThatMayNotBeResumedFailsOpenCallsWithItsCode()
    {
        foreach (var (code, mayResume) in new[] { (ErrorCode.Kicked, false), (ErrorCode.ClientTooOld, true) })
        {
            var (script, client, peer) = Script.Game();
            var call = client.CallAsync(new C_CatalogReq());
            peer.Dismiss(code, mayResume);
            Failed(code, call);
            Equal(code.ToString(), Joined(script.Events));
        }
    }

    public static void SilenceEndsAConnectionAndAPauseOfTheGameDoesNot()
    {
        var (script, client, peer) = Script.Game();
        script.Pass(40);
        peer.Write(new S_PingRes(), id: 1);
        Equal(40, client.RoundTrip.TotalMilliseconds);
        script.Pass(600_000);
        True(peer.Unread.Last().Message is C_PingReq);
        for (var second = 0; second < 6; second++) script.Pass(1000);
        Equal("", Joined(script.Events));
        script.Pass(500);
        script.Pass(0);
        Equal("reconnecting", Joined(script.Events));
    }

    public static void TriesBackOffAndEndWhenTheirTimeIsUp()
    {
        var (script, client, peer) = Script.Game(new() { ResumeFor = TimeSpan.FromSeconds(30) });
        var (tries, wait) = (0, client.WaitUntilAsync(() => false, Timeout.InfiniteTimeSpan));
        peer.Cut();
        for (var ms = 0; ms < 30_000; ms += 100)
        {
            True(!wait.IsCompleted);
            for (; script.Dialled > 0; tries++) script.Accept().Cut();
            script.Pass(100);
        }
        Has("gave up", Failed(ErrorCode.Disconnected, wait).Message);
        True(tries is >= 9 and <= 17, $"{tries} tries");
    }

    public static void AServerThatAnswersOnlyPingsIsGivenUp()
    {
        var (script, _, peer) = Script.Game();
        peer.Cut();
        var stalled = script.Accept();
        for (var second = 0; second < 20; second++)
        {
            True(!stalled.IsDisposed);
            stalled.Write(new S_PingRes(), id: 1);
            script.Pass(1000);
        }
        True(stalled.IsDisposed);
    }

    public static void WhatIsNotAFrameCostsOnlyTheConnection()
    {
        byte[][] wrong = [new byte[10], [255, 255, 255, 255, 2, 0, 0, 0, 0, 0], [11, 0, 0, 0, 2, 3, 0, 0, 0, 0, 8]];
        foreach (var bytes in wrong)
        {
            var (script, client, peer) = Script.Game();
            var cause = "";
            client.Reconnecting += error => cause = error.Message;
            peer.Write(bytes);
            Has("not a frame", cause);
            script.Accept().LetIn();
            Equal("reconnecting resumed", Joined(script.Events));
        }
    }
}
