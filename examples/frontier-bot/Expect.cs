using System.Runtime.CompilerServices;

namespace FrontierBot;

/// <summary>Checks on what the server says. Each throws if it does not hold.</summary>
internal static class Expect
{
    public static void Equal<T>(T actual, T expected, [CallerArgumentExpression(nameof(actual))] string what = "")
    {
        if (!Equals(actual, expected)) throw new InvalidDataException($"{what} is {actual}, and not {expected}");
    }

    public static async Task RefusalAsync(Task request, string words, ErrorCode code = ErrorCode.RefusedByRules)
    {
        try
        {
            await request;
        }
        catch (ZonelineException refusal) when (refusal.Code == code && refusal.Message.Contains(words))
        {
            return;
        }
        throw new InvalidDataException($"a request passed that should be refused with \"{words}\"");
    }
}
