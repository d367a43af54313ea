#nullable enable

using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>The conditions that are waited for.</summary>
    internal sealed class Waits
    {
        private const int MaxOpenWaits = 1024;

        private readonly List<(Func<bool> Condition, Promise<bool> Promise)> _open = new();

        public Task Add(Func<bool> condition, Promise<bool> promise)
        {
            if (_open.Count >= MaxOpenWaits)
            {
                throw new ZonelineException(ErrorCode.QueueFull, $"{MaxOpenWaits} waits are open already");
            }
            _open.Add((condition, promise));
            return promise.Task;
        }

        public void Check(double now, ZonelineException? endReason)
        {
            for (var at = 0; at < _open.Count; at++)
            {
                var (condition, promise) = _open[at];
                try
                {
                    if (condition()) promise.Resolve(true);
                    else if (endReason != null) promise.Fail(endReason);
                    else if (promise.IsOverdue(now)) promise.Expire("the condition was not met in time");
                    else continue;
                }
                catch (Exception error)
                {
                    promise.Fail(error);
                }
                _open.RemoveAt(at--);
            }
        }
    }
}
