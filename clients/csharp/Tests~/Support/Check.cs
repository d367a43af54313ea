namespace Zoneline.Tests;

internal static class Check
{
    public static void True(bool condition, string what = "a condition")
    {
        if (!condition) throw new Exception($"{what} does not hold");
    }

    public static void Equal<T>(T expected, T actual) =>
        True(Equals(expected, actual), $"{actual} == {expected}");

    public static void Near(double expected, double actual, double within = 0.001) =>
        True(Math.Abs(actual - expected) < within, $"{actual} ~ {expected}");

    public static void Has(string part, string text) => True(text.Contains(part), $"`{part}` in `{text}`");

    public static string Joined<T>(IEnumerable<T> items) => string.Join(" ", items);

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T error)
        {
            return error;
        }
        throw new Exception($"no {typeof(T).Name} was thrown");
    }

    /// <summary>Of a task that is over already.</summary>
    public static ZonelineException Failed(ErrorCode code, Task task)
    {
        var error = Throws<ZonelineException>(() => Done(task));
        Equal(code, error.Code);
        return error;
    }

    public static async Task<ZonelineException> Fails(ErrorCode code, Task task)
    {
        await Task.WhenAny(task);
        return Failed(code, task);
    }

    public static void Done(Task task)
    {
        True(task.IsCompleted, "the task's end");
        task.GetAwaiter().GetResult();
    }

    public static T Done<T>(Task<T> task)
    {
        Done((Task)task);
        return task.Result;
    }
}
