#nullable enable

using System;
using System.Linq;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>Those who listen for pushes, each for one type of them.</summary>
    internal sealed class Listeners
    {
        private readonly Dispatcher _dispatcher;
        // Replaced and never changed, so that a listener may add or remove one.
        private Subscription[] _all = Array.Empty<Subscription>();

        public Listeners(Dispatcher dispatcher) => _dispatcher = dispatcher;

        public IDisposable Add<T>(Action<T> listener) where T : ServerMessage
        {
            var subscription = new Subscription(this, new S_Notice() is T, push =>
            {
                if (push is T wanted) listener(wanted);
            });
            _all = _all.Append(subscription).ToArray();
            return subscription;
        }

        public bool WantNotices => Array.Exists(_all, it => it.WantsNotices);

        public void Tell(FramedMessage push)
        {
            foreach (var subscription in _all) _dispatcher.Tell(subscription.Listener, push);
        }

        private sealed class Subscription : IDisposable
        {
            private readonly Listeners _owner;

            public Subscription(Listeners owner, bool wantsNotices, Action<FramedMessage> listener) =>
                (_owner, WantsNotices, Listener) = (owner, wantsNotices, listener);

            public bool WantsNotices { get; }

            public Action<FramedMessage>? Listener { get; private set; }

            public void Dispose()
            {
                Listener = null;
                _owner._all = _owner._all.Where(other => other != this).ToArray();
            }
        }
    }
}
