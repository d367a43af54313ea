#nullable enable

using System;
using System.Threading;
using System.Threading.Tasks;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>
    /// A session with a world. It belongs to the thread that connects it, and nothing happens but in
    /// <see cref="Poll"/>: call that once a frame, or use the client within <see cref="PollLoop.Run"/>.
    /// A task fails with a <see cref="ZonelineException"/>.
    /// </summary>
    public sealed class Client : IDisposable, ILinkOwner
    {
        private static readonly TimeSpan Forever = System.Threading.Timeout.InfiniteTimeSpan;
        private static readonly TimeSpan LogoutTimeout = TimeSpan.FromSeconds(2);

        private readonly Dispatcher _dispatcher = new();
        private readonly C_SteerInput _steer = new();
        private readonly C_MoveToInput _moveTo = new();
        private readonly ClientOptions _options;
        private readonly Listeners _listeners;
        private readonly Poses _poses;
        private readonly Link _link;
        private readonly Pump _pump;
        private uint _inputSequence;
        private bool _isMyTurn;
        private Task? _closing;

        /// <summary>Makes a client that has yet to connect.</summary>
        public Client(ClientOptions? options = null)
        {
            _options = options?.Copy() ?? new();
            (_listeners, _poses) = (new(_dispatcher), new(Mirror));
            var calls = new Calls(() => Mirror.Inventory.Revision);
            _link = new(calls, _options, this);
            _pump = new(_link, calls, _dispatcher, _options.Now);
        }

        /// <summary>The connection is lost, for this cause, and the client tries to resume.</summary>
        public event Action<ZonelineException>? Reconnecting;

        /// <summary>The session goes on, and the mirror has caught up.</summary>
        public event Action? Resumed;

        /// <summary>The session has ended, for this reason.</summary>
        public event Action<ZonelineException>? Closed;

        /// <summary>Sees each frame that is sent, passwords included. It must not change it.</summary>
        public event Action<Frame>? FrameSent;

        /// <summary>Sees each frame that is received, which the mirror already includes.</summary>
        public event Action<Frame>? FrameReceived;

        /// <summary>What the server has told this client.</summary>
        public WorldMirror Mirror { get; } = new();

        /// <summary>An estimate of the zone's tick at the last poll, with a fraction.</summary>
        public double ServerTick => _poses.Clock.ServerTick(_pump.PolledAt);

        /// <summary>How long a ping takes, with the wait for the next poll.</summary>
        public TimeSpan RoundTrip =>
            TimeSpan.FromTicks((long)(_poses.Clock.RoundTripMs * TimeSpan.TicksPerMillisecond));

        /// <summary>How long a call or a wait lasts, unless it is given a timeout. 10 s at first.</summary>
        public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>Why the session has ended, once it has.</summary>
        public ZonelineException? EndReason => _link.EndReason;

        /// <summary>
        /// Reads what has arrived, raises events, completes tasks, and does what has come due. It never
        /// blocks. What a listener throws comes out of it, once all that is done.
        /// </summary>
        public void Poll() => _pump.Poll();

        /// <summary>Connects to a world. A failure or a cancellation ends the client.</summary>
        /// <param name="url">
        /// <c>host:port</c> for TCP, or one that starts with <c>tcp://</c>, <c>tls://</c>, <c>ws://</c>
        /// or <c>wss://</c>. To accept one certificate alone, add <c>#pin=</c> and its SHA-256 in hex.
        /// </param>
        /// <param name="cancellation">Takes effect at the next poll, as in every method.</param>
        public Task ConnectAsync(string url, CancellationToken cancellation = default) =>
            StartAsync(new(url), cancellation);

        /// <summary>Goes on with the session of <see cref="Save"/>, in place of connecting.</summary>
        public Task RestoreAsync(string saved, CancellationToken cancellation = default) =>
            StartAsync(ResumeState.Parse(saved), cancellation);

        /// <summary>
        /// The session as text, while there is one to resume. It is as secret as a password, and goes
        /// stale when this client resumes.
        /// </summary>
        public string? Save() => _link.Save();

        /// <summary>Logs in to an account that exists.</summary>
        public Task LoginAsync(string account, string password, CancellationToken cancellation = default) =>
            LogInAsync(new() { Account = account, Password = password }, cancellation);

        /// <summary>Logs in, and registers the account first if it is new.</summary>
        public Task RegisterAsync(
            string account, string password, CancellationToken cancellation = default) =>
            LogInAsync(new() { Account = account, Password = password, Create = true }, cancellation);

        /// <summary>Logs in with a JWT from the studio's login service.</summary>
        public Task LoginWithTokenAsync(string token, CancellationToken cancellation = default) =>
            LogInAsync(new() { Token = token }, cancellation);

        /// <summary>
        /// Enters the world. When it is full, this waits in the login queue however long that takes,
        /// and each new place comes as an <see cref="S_LoginQueue"/>.
        /// </summary>
        /// <returns>The character's id, once the mirror has its zone and bag.</returns>
        public async Task<ulong> EnterAsync(
            string characterName, bool create = false, CancellationToken cancellation = default)
        {
            var request = new C_EnterGameReq
            {
                CharacterName = characterName,
                Create = create,
                Resumable = _options.ResumeFor != TimeSpan.Zero,
            };
            S_EnterGameRes reply;
            while (true)
            {
                _isMyTurn = false;
                reply = await CallAsync(request, null, cancellation);
                if (reply.Code != ErrorCode.Queued) break;
                await _pump.Until(() => _isMyTurn, Forever, cancellation);
            }
            Accepted(reply);
            await CallAsync(new C_InventorySnapshotReq(), null, cancellation);
            return reply.CharacterId;
        }

        /// <summary>
        /// Sends a copy of a request, and completes once. The mirror already includes the reply, also
        /// one that comes after a timeout or a cancellation.
        /// </summary>
        public async Task<TReply> CallAsync<TReply>(
            Request<TReply> request, TimeSpan? timeout = null, CancellationToken cancellation = default)
            where TReply : ServerMessage
        {
            if (_link.Farewell != null) throw _link.EndReason ?? _link.Farewell;
            var copy = FrameCodec.Copy(request);
            if (copy is IOperation { ClientRequestId: { IsEmpty: true } } operation)
            {
                operation.ClientRequestId = RequestIds.New();
            }
            var reply = await _pump.Call(copy, timeout ?? Timeout, cancellation);
            return reply as TReply ?? throw new ZonelineException(
                ErrorCode.Malformed, $"{copy.Opcode} was answered with {reply.Opcode}");
        }

        /// <summary>
        /// Sends an item operation, and fails if it is refused. Unless it has them, it gets a new id,
        /// and the revision that the operations before it leave.
        /// </summary>
        public async Task<TReply> OperateAsync<TReply>(
            Operation<TReply> operation, TimeSpan? timeout = null, CancellationToken cancellation = default)
            where TReply : ServerMessage =>
            Accepted(await CallAsync(operation, timeout, cancellation));

        /// <summary>Completes when a condition holds. It is tried after each frame and each poll.</summary>
        public async Task WaitUntilAsync(
            Func<bool> condition, TimeSpan? timeout = null, CancellationToken cancellation = default) =>
            await _pump.Until(condition, timeout ?? Timeout, cancellation);

        /// <summary>
        /// Listens for a push, which the mirror already includes. An <see cref="S_WorldUpdate"/> and
        /// all in it last only until the listener returns.
        /// </summary>
        /// <returns>Dispose of it to stop listening.</returns>
        public IDisposable On<TPush>(Action<TPush> listener) where TPush : ServerMessage =>
            _listeners.Add(listener);

        /// <summary>Walks until another input or a wall. Without a connection it does nothing.</summary>
        /// <param name="heading">In radians: 0 points along +x, and π/2 along +y.</param>
        /// <param name="throttle">The share of full speed. 0 stops.</param>
        /// <param name="turnRate">In radians a second.</param>
        public void Steer(float heading, float throttle = 1, float turnRate = 0)
        {
            (_steer.Sequence, _steer.Visit) = NextInput(heading + throttle + turnRate);
            (_steer.Heading, _steer.Throttle, _steer.TurnRate) = (heading, throttle, turnRate);
            if (_link.IsUp) _link.Send(new(_steer));
        }

        /// <summary>Walks in a line to a point or a wall. Without a connection it does nothing.</summary>
        public void MoveTo(float x, float y)
        {
            (_moveTo.Sequence, _moveTo.Visit) = NextInput(x + y);
            (_moveTo.X, _moveTo.Y) = (x, y);
            if (_link.IsUp) _link.Send(new(_moveTo));
        }

        /// <summary>Where to draw an entity after this poll: predicted for the player, and smoothed.</summary>
        public BodyPose PoseOf(Entity entity) => _poses.Of(entity, _pump.PolledAt);

        /// <summary>Logs out and ends the session. It does not fail.</summary>
        public Task CloseAsync() => _closing ??= LogOutAsync();

        /// <summary>
        /// Ends the client at once, and does not log out: the character stays for its grace period, and
        /// a saved session stays good.
        /// </summary>
        public void Dispose() => _pump.End(ClosedByTheGame());

        void ILinkOwner.Sent(Frame frame)
        {
            _poses.Sent(frame.Message, _options.Now());
            _dispatcher.Tell(FrameSent, frame);
        }

        void ILinkOwner.Received(Frame frame)
        {
            Mirror.Apply(frame.Message);
            _poses.Received(frame.Message, _options.Now());
            if (frame.Message is S_LoginQueue queue) _isMyTurn = queue.Place == 0;
            _dispatcher.Tell(FrameReceived, frame);
        }

        void ILinkOwner.Pushed(FramedMessage push)
        {
            if (push is S_WorldUpdate { Blows: { Count: > 0 } } update && _listeners.WantNotices)
            {
                foreach (var notice in PackedBlows.Notices(update, Mirror)) _listeners.Tell(notice);
            }
            _listeners.Tell(push);
        }

        void ILinkOwner.MeasuredRoundTrip(double ms) => _poses.Clock.NoteRoundTrip(ms);

        void ILinkOwner.Reconnecting(ZonelineException cause) => _dispatcher.Tell(Reconnecting, cause);

        void ILinkOwner.Resumed() => _dispatcher.Tell(listener => listener?.Invoke(), Resumed);

        void ILinkOwner.Ended(ZonelineException reason) => _dispatcher.Tell(Closed, reason);

        private static ZonelineException ClosedByTheGame() => new(ErrorCode.Closed, "the client was closed");

        private static TReply Accepted<TReply>(TReply reply) where TReply : ServerMessage
        {
            var (code, message) = reply.Outcome;
            return code == ErrorCode.None ? reply : throw new ZonelineException(code, message);
        }

        private async Task StartAsync(ResumeState state, CancellationToken cancellation)
        {
            _pump.Start(state);
            PollLoop.Adopt(this);
            try
            {
                await _pump.Until(() => _link.IsUp, Forever, cancellation);
            }
            catch (OperationCanceledException)
            {
                Dispose();
                throw;
            }
        }

        private async Task LogInAsync(C_LoginReq request, CancellationToken cancellation)
        {
            (request.ProtocolVersion, request.ClientBuild) = (Link.ProtocolVersion, _options.ClientBuild);
            request.PackedBlows = true;
            Accepted(await CallAsync(request, null, cancellation));
        }

        private async Task LogOutAsync()
        {
            _link.Farewell = ClosedByTheGame();
            try
            {
                if (_link.IsUp && Mirror.Me != null)
                {
                    await _pump.Call(new C_LogoutReq(), LogoutTimeout, default);
                }
            }
            catch (ZonelineException)
            {
                // Without a reply, the character leaves when its grace period ends.
            }
            Dispose();
        }

        private (uint Sequence, uint Visit) NextInput(float sumOfArguments)
        {
            _pump.CheckThread();
            if (!float.IsFinite(sumOfArguments)) throw new ArgumentException("an input must be finite");
            _inputSequence = _inputSequence % uint.MaxValue + 1;
            return (_inputSequence, Mirror.Zone.Visit);
        }
    }
}
