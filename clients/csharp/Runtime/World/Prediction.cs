#nullable enable

using System;
using System.Collections.Generic;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>The player's movement: the server's motion, then the inputs that it lacks.</summary>
    internal sealed class Prediction
    {
        private const int MaxPendingInputs = 128;
        private const int MaxArcSteps = 100;

        /// <summary>An input that is not acknowledged by then was dropped, or changed nothing.</summary>
        private const double InputLifeSeconds = 3;

        private readonly WorldMirror _mirror;
        private readonly List<Input> _pending = new(MaxPendingInputs);

        public Prediction(WorldMirror mirror) => _mirror = mirror;

        public void Clear() => _pending.Clear();

        public void Add(C_SteerInput steer, double tick) => Add(new Input
        {
            Sequence = steer.Sequence,
            Tick = tick,
            Heading = steer.Heading,
            Throttle = steer.Throttle,
            TurnRate = steer.TurnRate,
        });

        public void Add(C_MoveToInput move, double tick) =>
            Add(new Input { Sequence = move.Sequence, Tick = tick, Goal = (move.X, move.Y) });

        /// <summary>Forgets the inputs that the mirror includes, or that a hold has undone.</summary>
        public void Settle()
        {
            if (_mirror.IsHeld) Clear();
            var oldest = _mirror.Tick - InputLifeSeconds * _mirror.TickHz;
            var settled = _pending.Count;
            for (; settled > 0; settled--)
            {
                var input = _pending[settled - 1];
                if (input.Sequence == _mirror.InputAck || input.Tick < oldest) break;
            }
            _pending.RemoveRange(0, settled);
        }

        public BodyPose PoseAt(Entity me, double tick)
        {
            // The server has checked its own motion up to the mirror's tick.
            var (course, clearUntil) = (Course.Of(me.Motion), (double)_mirror.Tick);
            foreach (var input in _pending)
            {
                var start = Math.Max(input.Tick, course.StartTick);
                if (start > tick || me.Health == 0) break;
                (course, clearUntil) = (CourseOf(input, Follow(course, clearUntil, start), start), start);
            }
            return Follow(course, clearUntil, tick);
        }

        private void Add(Input input)
        {
            if (_mirror.IsHeld) return;
            if (_pending.Count == MaxPendingInputs) _pending.RemoveAt(0);
            _pending.Add(input);
        }

        /// <summary>It is level, since only the server knows the slope ahead.</summary>
        private Course CourseOf(Input input, BodyPose from, double startTick)
        {
            var course = Course.Standing(from, startTick);
            if (input.Goal is not var (x, y))
            {
                (course.Heading, course.TurnRate) = (input.Heading, input.TurnRate);
                course.Speed = _mirror.Speed * input.Throttle;
                return course;
            }
            var (dx, dy) = (x - from.X, y - from.Y);
            var seconds = Math.Sqrt(dx * dx + dy * dy) / _mirror.Speed;
            if (seconds > 1e-4 && double.IsFinite(seconds))
            {
                (course.Heading, course.Speed, course.Duration) =
                    (Math.Atan2(dy, dx), _mirror.Speed, seconds);
            }
            return course;
        }

        /// <summary>The pose at a tick, or at the wall or the fence that comes first.</summary>
        private BodyPose Follow(Course course, double clearUntil, double tick)
        {
            var start = Math.Min(clearUntil, tick);
            var steps = course.TurnRate == 0 ? 1 : Math.Min(Math.Ceiling(tick - start), MaxArcSteps);
            var pose = course.PoseAt(start, _mirror.TickHz);
            for (var step = 1; step <= steps; step++)
            {
                var next = course.PoseAt(start + (tick - start) * step / steps, _mirror.TickHz);
                if (_mirror.Terrain.FirstStop(pose, next, mindsWalls: true) is var (x, y))
                {
                    return new(x, y, pose.Z, next.Heading);
                }
                pose = next;
            }
            return pose;
        }

        private struct Input
        {
            public uint Sequence;
            public double Tick, Heading, Throttle, TurnRate;
            public (double X, double Y)? Goal;
        }
    }
}
