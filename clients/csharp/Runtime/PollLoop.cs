#nullable enable

using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Zoneline
{
    /// <summary>The game loop of a program that has none, such as a bot or a tool.</summary>
    public static class PollLoop
    {
        private const int PollIntervalMs = 2;

        /// <summary>
        /// Runs <paramref name="main"/> to its end on this thread, to which each of its awaits comes
        /// back. Meanwhile it polls every client that connects there, and at the end disposes of them.
        /// </summary>
        public static void Run(Func<Task> main)
        {
            var (outer, loop) = (SynchronizationContext.Current, new Context());
            SynchronizationContext.SetSynchronizationContext(loop);
            try
            {
                var task = main();
                while (!task.IsCompleted) loop.Turn();
                task.GetAwaiter().GetResult();
            }
            finally
            {
                SynchronizationContext.SetSynchronizationContext(outer);
                foreach (var client in loop.Clients) client.Dispose();
            }
        }

        internal static void Adopt(Client client) =>
            (SynchronizationContext.Current as Context)?.Clients.Add(client);

        private sealed class Context : SynchronizationContext
        {
            private readonly BlockingCollection<Action> _posted = new();

            public List<Client> Clients { get; } = new();

            public override void Post(SendOrPostCallback callback, object? state) =>
                _posted.Add(() => callback(state));

            public override SynchronizationContext CreateCopy() => this;

            public void Turn()
            {
                if (_posted.TryTake(out var first, PollIntervalMs)) first();
                for (var waiting = _posted.Count; waiting > 0; waiting--) _posted.Take()();
                // By index, since a poll may connect another.
                for (var at = 0; at < Clients.Count; at++) Clients[at].Poll();
                Clients.RemoveAll(client => client.EndReason != null);
            }
        }
    }
}
