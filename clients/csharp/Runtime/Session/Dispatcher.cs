#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.ExceptionServices;

namespace Zoneline
{
    /// <summary>Runs the game's code, so that a fault in it cannot cost the client a frame.</summary>
    internal sealed class Dispatcher
    {
        private const int MaxFaultsKept = 16;

        private readonly Queue<Action> _completions = new();
        private readonly List<Exception> _faults = new();

        /// <summary>Puts off a task's completion, since that runs what awaits it.</summary>
        public void Later(Action completion) => _completions.Enqueue(completion);

        public void Complete()
        {
            while (_completions.Count > 0) _completions.Dequeue()();
        }

        public void Tell<T>(Action<T>? listener, T news)
        {
            try
            {
                listener?.Invoke(news);
            }
            catch (Exception fault)
            {
                if (_faults.Count < MaxFaultsKept) _faults.Add(fault);
            }
        }

        public void ThrowFaults()
        {
            if (_faults.Count == 0) return;
            var all = _faults.Count == 1 ? _faults.Single() : new AggregateException(_faults);
            _faults.Clear();
            ExceptionDispatchInfo.Throw(all);
        }
    }
}
