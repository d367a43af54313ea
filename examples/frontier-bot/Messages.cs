// The game's own messages, as its README lists them, and the items that the bots know.

namespace FrontierBot;

internal sealed record SkyNews(bool IsNight);

internal sealed record KeepNews(string? Holder, bool IsSiege, bool IsBreached);

internal sealed record MatchNews(string Stage, string? Winner, int Points);

internal sealed record QueuePlace(int Place);

internal sealed record ChestStack(string Id, uint Template, uint Quantity);

internal sealed record ChestContents(ChestStack[] Items, ulong Money);

internal static class Items
{
    public const uint Tonic = 101;
    public const uint IronMaul = 201;
    public const uint LongRifle = 202;
    public const uint BoneStaff = 203;
    public const uint SteelHat = 302;
    public const uint HeartOfTheMesa = 303;
    public const uint BoarHide = 401;
}
