#nullable enable

using System;
using System.Threading;
using System.Threading.Tasks;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>Moves a session on at each poll, and completes the tasks that wait for it.</summary>
    internal sealed class Pump
    {
        /// <summary>So that a poll returns, however fast the server sends.</summary>
        private const int MaxFramesAPoll = 4096;

        private readonly Waits _waits = new();
        private readonly Dispatcher _dispatcher;
        private readonly Calls _calls;
        private readonly Link _link;
        private readonly Func<double> _now;
        private int? _thread;
        private bool _isPolling, _wasPolled;

        public Pump(Link link, Calls calls, Dispatcher dispatcher, Func<double> now) =>
            (_link, _calls, _dispatcher, _now) = (link, calls, dispatcher, now);

        /// <summary>The moment for which the present frame of the game is drawn.</summary>
        public double PolledAt { get; private set; }

        public void Start(ResumeState state)
        {
            if (_link.EndReason != null) throw _link.EndReason;
            if (_thread != null) throw new InvalidOperationException("a client connects only once");
            // In a console program, the first await would otherwise hang with no word of why.
            if (SynchronizationContext.Current == null && !_wasPolled)
            {
                throw new InvalidOperationException("nothing polls this client: use it within "
                    + "PollLoop.Run or, with a loop of your own, call Poll once before connecting");
            }
            _thread = Environment.CurrentManagedThreadId;
            _link.Start(state);
        }

        public void CheckThread()
        {
            if (_thread == null || _thread == Environment.CurrentManagedThreadId) return;
            throw new InvalidOperationException("a client belongs to the thread that connected it");
        }

        public void Poll()
        {
            CheckThread();
            if (_isPolling) throw new InvalidOperationException("Poll was called from within Poll");
            (_isPolling, _wasPolled) = (true, true);
            try
            {
                for (var frames = 0; frames < MaxFramesAPoll && _link.Step(); frames++) Settle();
                _link.KeepTime();
                _calls.Expire(_now());
                Settle();
            }
            finally
            {
                _isPolling = false;
            }
            _dispatcher.ThrowFaults();
        }

        public Task<FramedMessage> Call(
            FramedMessage request, TimeSpan timeout, CancellationToken cancellation)
        {
            var promise = NewPromise<FramedMessage>(timeout, cancellation);
            _calls.Add(request, promise);
            return promise.Task;
        }

        public Task Until(Func<bool> condition, TimeSpan timeout, CancellationToken cancellation)
        {
            CheckThread();
            if (condition()) return Task.CompletedTask;
            return _waits.Add(condition, NewPromise<bool>(timeout, cancellation));
        }

        /// <summary>Ends the session, and all that waits, since no further poll may come.</summary>
        public void End(ZonelineException reason)
        {
            CheckThread();
            _link.End(reason);
            if (!_isPolling) Poll();
        }

        private Promise<T> NewPromise<T>(TimeSpan timeout, CancellationToken cancellation)
        {
            CheckThread();
            cancellation.ThrowIfCancellationRequested();
            if (_link.EndReason != null) throw _link.EndReason;
            if (_thread == null) throw new InvalidOperationException("call ConnectAsync first");
            return new(_dispatcher, _now() + ClientOptions.Milliseconds(timeout), cancellation);
        }

        private void Settle()
        {
            PolledAt = _now();
            var endReason = _link.EndReason;
            _waits.Check(PolledAt, endReason);
            _dispatcher.Complete();
            // The game's code has just ended the session.
            if (_link.EndReason != endReason) Settle();
        }
    }
}
