#nullable enable

using System;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>A session that outlasts its connections: it resumes, and follows redirects.</summary>
    internal sealed class Link
    {
        public const uint ProtocolVersion = 1;

        private const uint ResumeId = 2;
        private const double FirstBackoffMs = 200;
        private const double MaxBackoffMs = 5000;

        /// <summary>For a server that answers pings, and yet neither lets the player in nor closes.</summary>
        private const double StallMs = 20_000;

        private readonly Calls _calls;
        private readonly ILinkOwner _owner;
        private readonly ClientOptions _options;
        private readonly Func<Uri, ITransport> _openTransport;
        private readonly double _resumeMs;
        private readonly Random _jitter = new(BitConverter.ToInt32(RequestIds.Random(), 0));
        private ResumeState? _state;
        private Connection? _connection;
        private Action? _onOpen;
        private S_Redirect? _redirect;
        private Outage? _outage;
        // Starts the next try, or gives up on a stalled connection.
        private (double At, Action Action)? _alarm;

        public Link(Calls calls, ClientOptions options, ILinkOwner owner)
        {
            (_calls, _options, _owner) = (calls, options, owner);
            _openTransport = options.ChooseTransport();
            _resumeMs = ClientOptions.Milliseconds(options.ResumeFor);
        }

        /// <summary>Whether what is sent now reaches the server.</summary>
        public bool IsUp { get; private set; }

        /// <summary>Why the session is over, once it is.</summary>
        public ZonelineException? EndReason { get; private set; }

        /// <summary>Once the game is leaving, this is the reason however the connection ends.</summary>
        public ZonelineException? Farewell { get; set; }

        /// <summary>Connects, and resumes if there is a token.</summary>
        public void Start(ResumeState state)
        {
            _state = state;
            if (state.Token == "")
            {
                Dial(state.LastGoodUrl, GoOn);
                return;
            }
            // The game has no connection to miss yet.
            _outage = BeginOutage(new(ErrorCode.Disconnected, "no reply"));
            Resume(state.UrlOfTry(_outage.Tries++), state.Token);
        }

        public string? Save() => _state?.Token is null or "" || EndReason != null ? null : _state.Save();

        public void Send(Frame frame) => _connection?.Send(frame);

        /// <summary>Handles the next thing that the connection has to tell.</summary>
        /// <returns>Whether there was any.</returns>
        public bool Step()
        {
            if (_connection is not { } connection) return false;
            var hasFrame = connection.TryReceive(out var frame);
            if (connection.HasOpened && _onOpen is { } opened)
            {
                _onOpen = null;
                opened();
            }
            if (connection != _connection) return true;
            if (hasFrame) Receive(frame, connection);
            else if (connection.Loss != null) Recover(connection.Loss, wasOrderly: false);
            else return false;
            return true;
        }

        /// <summary>Does what has come due.</summary>
        public void KeepTime()
        {
            var now = _options.Now();
            _connection?.KeepAlive();
            if (now >= _outage?.Deadline)
            {
                var cause = _outage.Cause;
                End(new(ErrorCode.Disconnected, $"gave up reconnecting: {cause.Message}", cause));
            }
            else if (_alarm is var (at, action) && now >= at)
            {
                _alarm = null;
                action();
            }
        }

        public void End(ZonelineException cause)
        {
            if (EndReason != null) return;
            (EndReason, _outage) = (Farewell ?? cause, null);
            HangUp();
            _calls.FailAll(EndReason);
            _owner.Ended(EndReason);
        }

        private static bool IsWorthAnotherTry(ErrorCode code) =>
            code is ErrorCode.Busy or ErrorCode.RateLimited or ErrorCode.ZoneFull
                or ErrorCode.ZoneUnavailable or ErrorCode.ShuttingDown or ErrorCode.OutcomeUnknown;

        private void Dial(string url, Action opened)
        {
            ITransport Open(string it) => _openTransport(Endpoint.Sibling(_state!.FirstUrl, it));

            (_connection, _onOpen) = (new(url, Open, _owner, _options.Now), opened);
        }

        private void HangUp()
        {
            _connection?.Drop();
            (_connection, _onOpen, _alarm, IsUp) = (null, null, null, false);
        }

        private void Receive(Frame frame, Connection connection)
        {
            var message = frame.Message;
            if (message is S_EnterGameRes entry) _state!.SetToken(entry.ResumeToken);
            if (message is S_ResumeRes resumption) _state!.SetToken(resumption.ResumeToken);
            _owner.Received(frame);
            if (EndReason != null) return;
            if (message is S_Error refusal) Refused(frame, refusal);
            else if (frame.Id != 0) _calls.Answer(frame);
            else if (message is S_Redirect redirect) _redirect = redirect;
            else if (message is S_Endpoints endpoints) _state!.SetEndpoints(endpoints.Urls);
            else Hear(message, connection);
        }

        private void Hear(FramedMessage push, Connection connection)
        {
            // The bag comes after the zone, so the mirror is whole again.
            if (push is S_InventorySnapshot && _outage != null)
            {
                _state!.LastGoodUrl = connection.Url;
                GoOn();
            }
            if (push is S_ZoneEntered) connection.MeasureRoundTrip();
            // Before any listener runs, since their time would count as lag.
            if (push is S_ZoneEntered or S_LagProbe)
            {
                Send(new(new C_LagEchoInput { Token = (push as S_LagProbe)?.Token ?? 0 }));
            }
            _owner.Pushed(push);
        }

        private void Refused(Frame frame, S_Error refusal)
        {
            var (code, error) = (refusal.Code, new ZonelineException(refusal.Code, refusal.Message));
            if (refusal.MayResume) _calls.PutBack(frame.Id);
            else _calls.Answer(frame);

            if (frame.Id == ResumeId || refusal.Closing)
            {
                var mayPass = refusal.MayResume || (_outage != null && IsWorthAnotherTry(code))
                    || (frame.Id == ResumeId ? _outage?.UsesTicket == true : code == ErrorCode.Redirected);
                // With an old build, no other node or token would do better.
                if (mayPass && code != ErrorCode.ClientTooOld) Recover(error, wasOrderly: true);
                else End(error);
            }
            else if (refusal.MayResume)
            {
                WatchForStall(error);
            }
            // The lag echo is the only input that an older server does not know, and it plays on without.
            else if (frame.Id == 0 && code != ErrorCode.UnknownOpcode)
            {
                _owner.Pushed(refusal);
            }
        }

        /// <summary>The connection can play.</summary>
        private void GoOn()
        {
            var wasAnnounced = _outage?.IsAnnounced == true;
            (_outage, _alarm, IsUp) = (null, null, true);
            _calls.Release(Send);
            if (wasAnnounced) _owner.Resumed();
        }

        /// <summary>Gives the present connection up, and goes on with another if there is a way.</summary>
        private void Recover(ZonelineException cause, bool wasOrderly)
        {
            var (redirect, state) = (_redirect, _state!);
            _redirect = null;
            if (redirect == null && (state.Token == "" || Farewell != null))
            {
                End(cause);
                return;
            }
            HangUp();
            _calls.Hold(wasOrderly);
            var outage = _outage ??= BeginOutage(cause);
            (outage.Cause, outage.UsesTicket) = (cause, redirect != null);
            if (redirect != null) Resume(redirect.Url, redirect.Ticket);
            else TryAgain(outage, state);
        }

        private void TryAgain(Outage outage, ResumeState state)
        {
            var tries = outage.Tries++;
            var backoffMs = Math.Min(FirstBackoffMs * Math.Pow(2, tries - 1), MaxBackoffMs);
            var delayMs = tries == 0 ? 0 : backoffMs * (1 + _jitter.NextDouble()) / 2;
            _alarm = (_options.Now() + delayMs, () => Resume(state.UrlOfTry(tries), state.Token));
            if (outage.IsAnnounced) return;
            outage.IsAnnounced = true;
            _owner.Reconnecting(outage.Cause);
        }

        // A client that does not resume still follows redirects.
        private Outage BeginOutage(ZonelineException cause) =>
            new(cause) { Deadline = _options.Now() + (_resumeMs > 0 ? _resumeMs : StallMs) };

        private void Resume(string url, string token)
        {
            var request = new C_ResumeReq
            {
                ProtocolVersion = ProtocolVersion,
                ClientBuild = _options.ClientBuild,
                PackedBlows = true,
                Token = token,
                AttemptId = _state!.AttemptId,
            };
            Dial(url, () => Send(new(request, ResumeId)));
            WatchForStall(new(ErrorCode.Disconnected, "the server does not answer"));
        }

        private void WatchForStall(ZonelineException cause) =>
            _alarm = (_options.Now() + StallMs, () => Recover(cause, wasOrderly: false));

        /// <summary>The time between two connections that can play.</summary>
        private sealed class Outage
        {
            public ZonelineException Cause;
            public double Deadline;
            // With the resume token.
            public int Tries;
            public bool IsAnnounced, UsesTicket;

            public Outage(ZonelineException cause) => Cause = cause;
        }
    }
}
