#nullable enable

using System;
using System.Threading;
using System.Threading.Tasks;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>A task that a poll completes, with no timer and no other thread.</summary>
    internal sealed class Promise<T>
    {
        private readonly TaskCompletionSource<T> _source = new();
        private readonly Dispatcher _dispatcher;
        private readonly double _deadline;
        private readonly CancellationToken _cancellation;

        public Promise(Dispatcher dispatcher, double deadline, CancellationToken cancellation) =>
            (_dispatcher, _deadline, _cancellation) = (dispatcher, deadline, cancellation);

        public Task<T> Task => _source.Task;

        public void Resolve(T value) => _dispatcher.Later(() => _source.TrySetResult(value));

        public void Fail(Exception error) => _dispatcher.Later(() => _source.TrySetException(error));

        public bool IsOverdue(double now) => now >= _deadline || _cancellation.IsCancellationRequested;

        /// <summary>Ends one that is overdue.</summary>
        public void Expire(string timeoutMessage)
        {
            if (_cancellation.IsCancellationRequested)
            {
                _dispatcher.Later(() => _source.TrySetCanceled(_cancellation));
            }
            else
            {
                Fail(new ZonelineException(ErrorCode.Timeout, timeoutMessage));
            }
        }
    }
}
