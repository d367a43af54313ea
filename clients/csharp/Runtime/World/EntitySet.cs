#nullable enable

using System;
using System.Collections;
using System.Collections.Generic;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>
    /// Every entity in view. Entities change in place, and the object of one that has left is used
    /// again for another: between polls, keep ids.
    /// </summary>
    public sealed class EntitySet : IReadOnlyCollection<Entity>
    {
        private const int MaxEntities = 1 << 20;

        private readonly Dictionary<uint, Entity> _byId = new();
        private readonly Spares _spares = new();

        internal EntitySet() { }

        /// <summary>How many are in view, the player included.</summary>
        public int Count => _byId.Count;

        /// <summary>The entity with this id, if it is in view.</summary>
        public Entity? Find(uint id) => _byId.TryGetValue(id, out var entity) ? entity : null;

        /// <summary>Lets <c>foreach</c> go through them with no garbage.</summary>
        public Enumerator GetEnumerator() => new(this);

        IEnumerator<Entity> IEnumerable<Entity>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        internal void Clear() => _byId.Clear();

        internal void Add(Entity news)
        {
            if (Count >= MaxEntities) return;
            var entity = Find(news.EntityId) ?? _spares.Entity.Take() ?? new();
            entity.CopyFrom(news, _spares).Motion ??= _spares.Motion.Take() ?? new();
            _byId[news.EntityId] = entity;
        }

        internal void Apply(S_WorldUpdate update, double tickHz)
        {
            foreach (var id in update.Removed)
            {
                if (_byId.Remove(id, out var gone)) _spares.Entity.Give(gone.Clear(_spares));
            }
            foreach (var entity in update.Appeared) Add(entity);
            foreach (var motion in update.Motions) Find(motion.EntityId)?.Motion?.CopyFrom(motion, _spares);
            for (var at = 0; at < update.TurnedIds.Count && at < update.TurnedHeadings.Count; at++)
            {
                if (Find(update.TurnedIds[at])?.Motion is not { } motion) continue;
                var pose = Course.Of(motion).PoseAt(update.Tick, tickHz);
                (motion.X, motion.Y, motion.Z) = ((float)pose.X, (float)pose.Y, (float)pose.Z);
                (motion.StartTick, motion.Heading) = (update.Tick, update.TurnedHeadings[at]);
                (motion.TurnRate, motion.Duration) = (0, 0);
            }
            PackedBlows.Wound(update, this);
            foreach (var health in update.Healths)
            {
                if (Find(health.EntityId) is not { } entity) continue;
                (entity.Health, entity.MaxHealth) = (health.Health_, health.MaxHealth);
            }
            foreach (var status in update.Statuses)
            {
                if (Find(status.EntityId) is not { } entity) continue;
                (entity.Status ??= _spares.Status.Take() ?? new()).CopyFrom(status, _spares);
            }
            foreach (var change in update.Properties)
            {
                if (Find(change.EntityId) is { } entity) Apply(change, entity.Properties);
            }
        }

        private static void Apply(PropertyChange change, Dictionary<string, string> properties)
        {
            if (change.Whole) properties.Clear();
            foreach (var entry in change.Values)
            {
                if (entry.Value == "") properties.Remove(entry.Key);
                else properties[entry.Key] = entry.Value;
            }
        }

        /// <summary>Goes through the entities, in no promised order.</summary>
        public struct Enumerator : IEnumerator<Entity>
        {
            // Not readonly, or MoveNext would move a copy.
            private Dictionary<uint, Entity>.ValueCollection.Enumerator _inner;

            internal Enumerator(EntitySet set) => _inner = set._byId.Values.GetEnumerator();

            /// <inheritdoc/>
            public Entity Current => _inner.Current;

            object IEnumerator.Current => Current;

            /// <inheritdoc/>
            public bool MoveNext() => _inner.MoveNext();

            /// <inheritdoc/>
            public void Dispose() => _inner.Dispose();

            void IEnumerator.Reset() => throw new NotSupportedException();
        }
    }
}
