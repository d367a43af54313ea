using System.Reflection;

namespace Zoneline.Tests;

/// <summary>Runs each public method of each class named ...Tests, or those whose name has a word.</summary>
internal static class Runner
{
    private static readonly Stack<IDisposable> Cleanups = new();

    /// <summary>Disposes of it when the present test ends.</summary>
    public static T Owned<T>(T resource) where T : IDisposable
    {
        Cleanups.Push(resource);
        return resource;
    }

    private static int Main(string[] arguments)
    {
        if (arguments.Contains("--bench")) return Benchmark.Print();
        var tests = typeof(Runner).Assembly.GetTypes()
            .Where(type => type.Name.EndsWith("Tests"))
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
            .Select(method => (Name: $"{method.DeclaringType.Name}.{method.Name}", Method: method))
            .Where(test => arguments.All(test.Name.Contains))
            .ToList();
        var failed = tests.Count(test => !Passes(test.Name, test.Method));
        Server.StopShared();
        Console.WriteLine($"{tests.Count - failed} passed, {failed} failed");
        return failed == 0 ? 0 : 1;
    }

    private static bool Passes(string name, MethodInfo test)
    {
        try
        {
            PollLoop.Run(() => test.Invoke(null, null) as Task ?? Task.CompletedTask);
            Console.WriteLine($"ok     {name}");
            return true;
        }
        catch (Exception error)
        {
            Console.WriteLine($"FAILED {name}\n{(error as TargetInvocationException)?.InnerException ?? error}");
            return false;
        }
        finally
        {
            while (Cleanups.Count > 0) Cleanups.Pop().Dispose();
        }
    }
}
