#nullable enable

using System;
using System.Collections.Generic;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>
    /// Where to draw each entity: the player ahead of the news, others a little behind it, and none
    /// with a jump when the news corrects them.
    /// </summary>
    internal sealed class Poses
    {
        /// <summary>News that is up to this late changes nothing that has been drawn.</summary>
        private const double DelayTicks = 1.5;
        private const int CoursesKept = 6;
        private const double CorrectionHalfLifeMs = 70;

        /// <summary>A larger correction is a teleport, and is shown as one.</summary>
        private const double MaxCorrection = 4;

        private readonly WorldMirror _mirror;
        private readonly Prediction _prediction;
        // Only for entities that are drawn.
        private readonly Dictionary<uint, Trail> _trails = new();
        private readonly Pool<Trail> _spareTrails = new();
        // While the server steers the player, along a path or after a target, there is nothing to predict.
        private bool _isPredicting;

        public Poses(WorldMirror mirror) => (_mirror, _prediction) = (mirror, new(mirror));

        public ZoneClock Clock { get; } = new();

        /// <summary>Follows the mirror, which has the message already.</summary>
        public void Received(FramedMessage message, double now)
        {
            switch (message)
            {
                case S_WorldUpdate update:
                    foreach (var id in update.Removed) Forget(id);
                    foreach (var entity in update.Appeared) Forget(entity.EntityId);
                    foreach (var motion in update.Motions) Extend(motion.EntityId);
                    foreach (var id in update.TurnedIds) Extend(id);
                    Settle(update.Tick, now);
                    break;
                case S_ZoneEntered zone:
                    Clock.Restart(_mirror.TickHz);
                    _prediction.Clear();
                    _trails.Clear();
                    Settle(zone.Tick, now);
                    break;
                case S_PingRes { Tick: > 0 } pong:
                    Settle(pong.Tick, now);
                    break;
            }
        }

        public void Sent(FramedMessage message, double now)
        {
            switch (message)
            {
                case C_SteerInput steer: _prediction.Add(steer, Clock.InputTick(now)); break;
                case C_MoveToInput move: _prediction.Add(move, Clock.InputTick(now)); break;
                case C_ActReq { Cast: null, Strike: null }: _prediction.Clear(); break;
                default: return;
            }
            _isPredicting = message is not C_ActReq;
        }

        public BodyPose Of(Entity entity, double now)
        {
            if (_mirror.Entities.Find(entity.EntityId) != entity) return _mirror.PositionOf(entity);
            if (!_trails.TryGetValue(entity.EntityId, out var trail))
            {
                _trails[entity.EntityId] = trail = _spareTrails.Take() ?? new();
                trail.Courses.Clear();
                trail.Courses.Add(Course.Of(entity.Motion));
                (trail.DrawnAt, trail.Believed) = (now, Belief(entity, trail, now));
                (trail.Dx, trail.Dy, trail.Dz) = (0, 0, 0);
            }
            var revised = Belief(entity, trail, trail.DrawnAt);
            var dx = trail.Dx + trail.Believed.X - revised.X;
            var dy = trail.Dy + trail.Believed.Y - revised.Y;
            var dz = trail.Dz + trail.Believed.Z - revised.Z;
            var kept = Math.Pow(0.5, Math.Max(0, now - trail.DrawnAt) / CorrectionHalfLifeMs);
            var isSmall = dx * dx + dy * dy + dz * dz <= MaxCorrection * MaxCorrection;
            (trail.Dx, trail.Dy, trail.Dz) = isSmall ? (dx * kept, dy * kept, dz * kept) : (0, 0, 0);
            var pose = Belief(entity, trail, now);
            (trail.DrawnAt, trail.Believed) = (now, pose);
            return new(pose.X + trail.Dx, pose.Y + trail.Dy, pose.Z + trail.Dz, pose.Heading, pose.IsMoving);
        }

        private BodyPose Belief(Entity entity, Trail trail, double time)
        {
            if (_isPredicting && entity == _mirror.Me)
            {
                return _prediction.PoseAt(entity, Clock.InputTick(time));
            }
            var (tick, latest) = (Clock.ArrivingTick(time) - DelayTicks, trail.Courses.Count - 1);
            while (latest > 0 && trail.Courses[latest].StartTick > tick) latest--;
            return trail.Courses[latest].PoseAt(tick, _mirror.TickHz);
        }

        private void Settle(ulong tick, double now)
        {
            Clock.NoteTick(tick, now);
            _prediction.Settle();
        }

        private void Forget(uint id)
        {
            if (_trails.Remove(id, out var trail)) _spareTrails.Give(trail);
        }

        private void Extend(uint id)
        {
            if (!_trails.TryGetValue(id, out var trail)) return;
            if (trail.Courses.Count == CoursesKept) trail.Courses.RemoveAt(0);
            trail.Courses.Add(Course.Of(_mirror.Entities.Find(id)?.Motion));
        }

        private sealed class Trail
        {
            // The latest few, oldest first.
            public readonly List<Course> Courses = new(CoursesKept);
            public double DrawnAt;
            // The pose at DrawnAt, by what was known then.
            public BodyPose Believed;
            // What is left of the corrections.
            public double Dx, Dy, Dz;
        }
    }
}
