#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>
    /// What the server has told the client, to be read and not changed. All is empty until the game is
    /// entered. All but the entities is replaced when it changes, so <c>!=</c> finds news.
    /// </summary>
    public sealed class WorldMirror
    {
        internal WorldMirror() => Terrain = new(Zone);

        /// <summary>The zone, as it was described on entering it.</summary>
        public S_ZoneEntered Zone { get; private set; } = new();

        /// <summary>The zone's doors, as they stand now.</summary>
        public IReadOnlyList<Door> Doors { get; private set; } = Array.Empty<Door>();

        /// <summary>The latest tick that the server has mentioned. The mirror is exact for it.</summary>
        public ulong Tick { get; private set; }

        /// <summary>Every entity in view, the player's own included.</summary>
        public EntitySet Entities { get; } = new();

        /// <summary>The player's own entity.</summary>
        public Entity? Me => Zone.You == null ? null : Entities.Find(Zone.You.EntityId);

        /// <summary>The bag, the equipment and the money.</summary>
        public S_InventorySnapshot Inventory { get; private set; } = new();

        /// <summary>Level, stats, spell book and achievements.</summary>
        public S_CharacterSheet Sheet { get; private set; } = new();

        /// <summary>The trade or invitation that the server mentioned last.</summary>
        public S_Trade? Trade { get; private set; }

        /// <summary>The quests in progress, by name.</summary>
        public IReadOnlyDictionary<string, S_Quest> Quests { get; private set; } = NoQuests();

        /// <summary>The party's members, the leader first. Empty outside a party.</summary>
        public IReadOnlyList<string> Party { get; private set; } = Array.Empty<string>();

        /// <summary>Whether the player is stunned or rooted, and so cannot walk.</summary>
        public bool IsHeld =>
            Me?.Status?.Effects.Exists(it => it.Kind is EffectKind.Stun or EffectKind.Root) ?? false;

        internal Terrain Terrain { get; private set; }

        internal uint InputAck { get; private set; }

        /// <summary>The player's, at full throttle.</summary>
        internal double Speed { get; private set; }

        internal double TickHz => Math.Max(1, Zone.TickHz);

        /// <summary>Where the server has an entity at a tick, if its motion holds until then.</summary>
        /// <param name="entity">One of <see cref="Entities"/>.</param>
        /// <param name="tick">The mirror's own, unless given.</param>
        public BodyPose PositionOf(Entity entity, double? tick = null) =>
            Course.Of(entity.Motion).PoseAt(tick ?? Tick, TickHz);

        /// <summary>Whether a body can stand at this point. Of a level, it knows only the bounds.</summary>
        public bool IsOpen(double x, double y) => Terrain.IsOpen(x, y);

        /// <summary>Whether a fence lies across the line between two points.</summary>
        public bool IsFenced(double fromX, double fromY, double toX, double toY) =>
            Terrain.FirstStop(new(fromX, fromY, 0), new(toX, toY, 0), mindsWalls: false) != null;

        /// <summary>
        /// Whether it and the player are on opposite sides. A pet or an escort is on its owner's. If both
        /// have a team, that alone decides. Otherwise, in a zone with <c>Pvp</c>, players may also fight
        /// those who are not.
        /// </summary>
        public bool IsEnemy(Entity entity)
        {
            var side = Entities.Find(entity.Status?.Owner ?? 0) ?? entity;
            if (side == Me) return false;
            var (theirTeam, ourTeam) = (entity.Status?.Team ?? "", Me?.Status?.Team ?? "");
            if (theirTeam != "" && ourTeam != "") return theirTeam != ourTeam;
            var (theirs, ours) = (side.Status?.Faction ?? "", Me?.Status?.Faction ?? "");
            return Sheet.EnemyFactions.Contains(theirs) || (side.Hostile && (theirs == "" || ours == ""));
        }

        internal void Apply(FramedMessage message)
        {
            switch (message)
            {
                case S_WorldUpdate update:
                    (Tick, InputAck) = (update.Tick, update.InputAck == 0 ? InputAck : update.InputAck);
                    Entities.Apply(update, TickHz);
                    break;
                case S_ZoneEntered zone: Enter(zone); break;
                case S_DoorChanged change: Apply(change); break;
                case S_Quest quest: Apply(quest); break;
                case S_PingRes pong: Tick = Math.Max(Tick, pong.Tick); break;
                case S_InventorySnapshot snapshot: Inventory = snapshot; break;
                case S_InventoryOperationResult result: Inventory = result.Snapshot ?? Inventory; break;
                case S_TradeConfirmRes result: Inventory = result.Snapshot ?? Inventory; break;
                case S_CharacterSheet sheet: (Sheet, Speed) = (sheet, sheet.Speed); break;
                case S_Trade trade: Trade = trade; break;
                case S_Party party: Party = party.Members; break;
                // The server sends again whatever still holds.
                case S_ResumeRes: (Trade, Quests, Party) = (null, NoQuests(), Array.Empty<string>()); break;
            }
        }

        private static Dictionary<string, S_Quest> NoQuests() => new();

        private void Enter(S_ZoneEntered zone)
        {
            (Zone, Terrain, Tick, Speed, InputAck) = (zone, new(zone), zone.Tick, zone.Speed, 0);
            SetDoors(zone.Doors);
            Entities.Clear();
            if (zone.You != null) Entities.Add(zone.You);
        }

        private void Apply(S_DoorChanged change)
        {
            var doors = Doors.Select(door => (Door)door.ShallowCopy()).ToList();
            foreach (var door in doors.Where(door => door.Name == change.Name)) door.Open = change.Open;
            SetDoors(doors);
        }

        private void SetDoors(List<Door> doors)
        {
            Doors = doors;
            // On a level, a door may be on another floor.
            if (Zone.IsLevel) return;
            Terrain.Barriers = doors.Where(it => !it.Open).Select(it => it.Area ?? new()).ToArray();
        }

        private void Apply(S_Quest quest)
        {
            var quests = Quests.ToDictionary(entry => entry.Key, entry => entry.Value);
            if (quest.State == QuestState.Active) quests[quest.Quest] = quest;
            else quests.Remove(quest.Quest);
            Quests = quests;
        }
    }
}
