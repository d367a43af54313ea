#nullable enable

using System;
using System.IO;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>One transport, and the pings that tell whether it still works.</summary>
    internal sealed class Connection
    {
        private const uint PingId = 1;
        private const double PingAfterSilenceMs = 2500;
        private const double GiveUpAfterSilenceMs = 8500;
        private const double FirstPingIntervalMs = 500;

        /// <summary>Far below the server's idle limit, and often enough to follow the round trip.</summary>
        private const double PingIntervalMs = 5000;

        /// <summary>A game that was paused, or was loading, has not been listening all that time.</summary>
        private const double MaxSilenceAPollMs = 2000;

        private static readonly C_PingReq Ping = new();

        private readonly FrameCodec _codec = new();
        private readonly ILinkOwner _owner;
        private readonly Func<double> _now;
        private ITransport? _transport;
        private ZonelineException? _sendFailure;
        private double _checkedAt, _pingedAt, _silenceMs;
        private double _pingIntervalMs = PingIntervalMs;
        private bool _awaitsPong;

        public Connection(string url, Func<string, ITransport> open, ILinkOwner owner, Func<double> now)
        {
            (Url, _owner, _now) = (url, owner, now);
            _checkedAt = _pingedAt = now();
            try
            {
                _transport = open(url);
            }
            catch (Exception error)
            {
                Loss = Describe(error);
            }
        }

        public string Url { get; }

        public bool HasOpened { get; private set; }

        /// <summary>Why it has ended, once all that came before is read.</summary>
        public ZonelineException? Loss { get; private set; }

        public void Send(Frame frame)
        {
            if (_transport == null || !HasOpened || _sendFailure != null) return;
            try
            {
                _transport.Send(_codec.Encode(frame));
            }
            catch (Exception error)
            {
                _sendFailure = Describe(error);
                return;
            }
            _owner.Sent(frame);
        }

        public bool TryReceive(out Frame frame)
        {
            frame = default;
            if (_transport == null || Loss != null) return false;
            try
            {
                if (!TryRead(_transport, out frame)) return false;
            }
            catch (Exception error)
            {
                Loss = Describe(error);
                return false;
            }
            if (frame.Id == PingId && _awaitsPong)
            {
                _awaitsPong = false;
                _owner.MeasuredRoundTrip(_now() - _pingedAt);
            }
            return true;
        }

        /// <summary>Pings when that is due, and gives up on a server that stays silent.</summary>
        public void KeepAlive()
        {
            var now = _now();
            _silenceMs += Math.Min(now - _checkedAt, MaxSilenceAPollMs);
            _checkedAt = now;
            if (_silenceMs >= GiveUpAfterSilenceMs)
            {
                Loss ??= Describe(new TimeoutException("the server does not answer"));
            }
            else if (now - _pingedAt > _pingIntervalMs || _silenceMs >= PingAfterSilenceMs)
            {
                SendPing();
            }
        }

        /// <summary>Pings now and soon again, since a game that loads a zone reads the reply late.</summary>
        public void MeasureRoundTrip()
        {
            SendPing();
            _pingIntervalMs = FirstPingIntervalMs;
        }

        public void Drop()
        {
            _transport?.Dispose();
            _transport = null;
        }

        private bool TryRead(ITransport transport, out Frame frame)
        {
            // Bounded, so that a flood of unknown frames cannot keep a poll from returning.
            for (var reads = 0; !_codec.TryDecode(out frame); reads++)
            {
                if (reads == 64) return false;
                var count = _codec.Fill(transport);
                var hasJustOpened = !HasOpened && transport.IsOpen;
                HasOpened |= hasJustOpened;
                if (count > 0 || hasJustOpened) (_silenceMs, _checkedAt) = (0, _now());
                if (count > 0) continue;
                Loss = _sendFailure;
                return false;
            }
            return true;
        }

        private void SendPing()
        {
            if (_awaitsPong || !HasOpened) return;
            (_awaitsPong, _pingedAt) = (true, _now());
            _pingIntervalMs = Math.Min(2 * _pingIntervalMs, PingIntervalMs);
            Send(new(Ping, PingId));
        }

        private ZonelineException Describe(Exception error)
        {
            var what = error is InvalidDataException ? "the server sent something that is not a frame"
                : HasOpened ? "the connection was lost"
                : $"cannot connect to {Url}";
            return new(ErrorCode.Disconnected, $"{what}: {error.Message}", error);
        }
    }
}
