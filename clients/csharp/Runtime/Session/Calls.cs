#nullable enable

using System;
using System.Collections.Generic;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>The calls that await a reply, in the order that they were made.</summary>
    internal sealed class Calls
    {
        private const int MaxOpenCalls = 1024;

        /// <summary>Lower ids are for pings and for resuming.</summary>
        private const uint FirstId = 3;

        private readonly List<Call> _open = new();
        private readonly Func<ulong> _latestRevision;
        private uint _nextId;
        private Action<Frame>? _send;

        public Calls(Func<ulong> latestRevision, uint firstId = FirstId) =>
            (_latestRevision, _nextId) = (latestRevision, firstId);

        public void Add(FramedMessage request, Promise<FramedMessage> promise)
        {
            if (_open.Count >= MaxOpenCalls)
            {
                throw new ZonelineException(ErrorCode.QueueFull, $"{MaxOpenCalls} calls are open already");
            }
            _open.Add(new(new(request, TakeId()), promise));
            Flush();
        }

        /// <summary>Completes the call that this answers, if it is still open.</summary>
        public void Answer(Frame reply)
        {
            if (Find(reply.Id) is not { } call) return;
            _open.Remove(call);
            if (reply.Message is S_Error it) call.Promise.Fail(new ZonelineException(it.Code, it.Message));
            else call.Promise.Resolve(reply.Message);
            Flush();
        }

        /// <summary>Ends the calls that have timed out or are cancelled.</summary>
        public void Expire(double now)
        {
            var before = _open.Count;
            for (var at = 0; at < _open.Count; at++)
            {
                if (!_open[at].Promise.IsOverdue(now)) continue;
                _open[at].Promise.Expire($"no reply to {_open[at].Frame.Message.Opcode} in time");
                _open.RemoveAt(at--);
            }
            if (_open.Count < before) Flush();
        }

        /// <summary>Sends what waits, and what comes.</summary>
        public void Release(Action<Frame> send)
        {
            _send = send;
            Flush();
        }

        /// <summary>Keeps a call that the server did not carry out, to send it again.</summary>
        public void PutBack(uint id)
        {
            _send = null;
            if (Find(id) is { } call) call.IsSent = false;
        }

        /// <summary>Calls wait for the next connection, except those that might take effect twice.</summary>
        /// <param name="wasOrderly">The server said that it carried out no unanswered request.</param>
        public void Hold(bool wasOrderly)
        {
            _send = null;
            foreach (var call in _open.ToArray())
            {
                var request = call.Frame.Message;
                if (call.IsSent && !wasOrderly && !request.IsRepeatable)
                {
                    var why = $"the connection broke, and {request.Opcode} may have been carried out";
                    call.Promise.Fail(new ZonelineException(ErrorCode.Interrupted, why));
                    _open.Remove(call);
                }
                call.IsSent = false;
            }
        }

        public void FailAll(ZonelineException error)
        {
            _send = null;
            foreach (var call in _open) call.Promise.Fail(error);
            _open.Clear();
        }

        private void Flush()
        {
            var awaitsRevision = false;
            // By index, since the game sees each frame that is sent, and may make a call then.
            for (var at = 0; at < _open.Count && _send != null; at++)
            {
                var call = _open[at];
                if (!call.IsSent)
                {
                    if (call.Frame.Message is IOperation { ExpectedRevision: null } operation)
                    {
                        // It needs the revision that the one before it leaves. Later calls keep their place.
                        if (awaitsRevision) return;
                        operation.ExpectedRevision = _latestRevision();
                    }
                    call.IsSent = true;
                    _send(call.Frame);
                }
                awaitsRevision |= call.Frame.Message is IOperation;
            }
        }

        private Call? Find(uint id)
        {
            foreach (var call in _open)
            {
                if (call.Frame.Id == id) return call;
            }
            return null;
        }

        private uint TakeId()
        {
            while (true)
            {
                var id = _nextId;
                _nextId = id == uint.MaxValue ? FirstId : id + 1;
                if (Find(id) == null) return id;
            }
        }

        private sealed class Call
        {
            public Call(Frame frame, Promise<FramedMessage> promise) => (Frame, Promise) = (frame, promise);

            public Frame Frame { get; }

            public Promise<FramedMessage> Promise { get; }

            public bool IsSent { get; set; }
        }
    }
}
