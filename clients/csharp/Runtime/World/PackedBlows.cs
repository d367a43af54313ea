#nullable enable

using System;
using System.Collections.Generic;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>The hits that a world update has in its short form.</summary>
    internal static class PackedBlows
    {
        public static void Wound(S_WorldUpdate update, EntitySet entities)
        {
            foreach (var blows in update.Blows)
            {
                var target = 0u;
                for (var at = 0; at < Count(blows); at++)
                {
                    target += blows.TargetSteps[at];
                    if (entities.Find(target) is not { } entity) continue;
                    entity.Health -= Math.Min(entity.Health, blows.Amounts[at]);
                }
            }
        }

        /// <summary>The notices of those in earshot, but for the player's own, which have come already.</summary>
        public static IEnumerable<S_Notice> Notices(S_WorldUpdate update, WorldMirror mirror)
        {
            if (mirror.Me is not { } me) yield break;
            var (player, here) = (me.EntityId, mirror.PositionOf(me));
            foreach (var blows in update.Blows)
            {
                var target = 0u;
                for (var at = 0; at < Count(blows); at++)
                {
                    target += blows.TargetSteps[at];
                    if (target == player || blows.Sources[at] == player) continue;
                    if (mirror.Entities.Find(target) is not { } entity) continue;
                    var there = mirror.PositionOf(entity);
                    var (dx, dy) = (there.X - here.X, there.Y - here.Y);
                    if (Math.Sqrt(dx * dx + dy * dy) > mirror.Zone.ViewRadius / 2) continue;
                    yield return new()
                    {
                        Kind = NoticeKind.Hit,
                        Source = blows.Sources[at],
                        Target = target,
                        Amount = blows.Amounts[at],
                        Spell = blows.Spell,
                        Critical = blows.Critical,
                    };
                }
            }
        }

        private static int Count(Blows blows) =>
            Math.Min(blows.TargetSteps.Count, Math.Min(blows.Sources.Count, blows.Amounts.Count));
    }
}
