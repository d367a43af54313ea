#if NET
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using System.Text.RegularExpressions;

namespace Zoneline.Tests;

/// <summary>The package as a user gets it. These need the SDK, so Mono leaves them out.</summary>
internal static class PackageTests
{
    public static async Task TheManualsFirstClientRunsFromThePackedPackage()
    {
        var folder = Runner.Owned(new TemporaryFolder());
        var source = Regex.Match(Read("../../docs/csharp-client.md"), "```csharp\n(.*?)```", RegexOptions.Singleline).Groups[1].Value;
        True(source.Count(it => it == '\n') <= 30, "the limit of 30 lines");
        File.WriteAllText(folder["Program.cs"], source);
        File.WriteAllText(folder["First.csproj"], """
            <Project Sdk="Microsoft.NET.Sdk">
              <PropertyGroup>
                <OutputType>Exe</OutputType>
                <TargetFramework>net8.0</TargetFramework>
                <ImplicitUsings>enable</ImplicitUsings>
                <Nullable>enable</Nullable>
              </PropertyGroup>
              <ItemGroup><PackageReference Include="Zoneline.Client" Version="*" /></ItemGroup>
            </Project>
            """);
        Programs.Run(Programs.Package, "dotnet", $"pack --no-build --disable-build-servers -o {folder["feed"]}");
        Programs.Run(folder.Name, "dotnet", $"build --disable-build-servers -warnaserror --source {folder["feed"]} -o out");

        var server = Runner.Owned(new Server());
        var seller = await NewPlayer(server.Url());
        await WalkTo(seller, 19.5f, 19);
        await seller.OperateAsync(new C_MarketSellReq { ItemInstanceId = Potions(seller).ItemInstanceId, Quantity = 2, Price = 7 });
        var output = Programs.Run(folder.Name, "dotnet", $"out/First.dll {server.Url()}");
        Equal($"Bought 2 from {seller.Mirror.Me.Name}, and 93 coins are left\n", output);
    }

    public static void ItUsesNoReflectionTimerThreadOrNativeCode()
    {
        using var file = new PEReader(File.OpenRead("Build~/bin/Zoneline.Client/release_netstandard2.1/Zoneline.Client.dll"));
        var metadata = file.GetMetadataReader();
        string NameOf(TypeReference type) => $"{metadata.GetString(type.Namespace)}.{metadata.GetString(type.Name)}";
        var used = metadata.MemberReferences.Select(metadata.GetMemberReference)
            .Where(member => member.Parent.Kind == HandleKind.TypeReference)
            .Select(member => $"{NameOf(metadata.GetTypeReference((TypeReferenceHandle)member.Parent))}.{metadata.GetString(member.Name)}")
            .ToList();
        True(used.Contains("System.Math.Sin"));
        const string Barred = @"Reflection\.\w+(?<!Attribute)\.|System\.(Type|Activator)\.|\.(Timer|Thread|ThreadPool)\.|Task\.(Run|Delay)";
        Equal("", Joined(used.Where(name => Regex.IsMatch(name, Barred))));
        Equal("netstandard", Joined(metadata.AssemblyReferences.Select(it => metadata.GetString(metadata.GetAssemblyReference(it).Name))));
        True(metadata.MethodDefinitions.All(it => metadata.GetMethodDefinition(it).GetImport().Module.IsNil));
    }

    public static void ThePluginHasEachFunctionThatIsImported()
    {
        static string Signatures(string file, string pattern) => Joined(Regex.Matches(Read($"Runtime/Transports/{file}"), pattern)
            .Select(it => $"{it.Groups[1]}({Regex.Replace(it.Groups[2].Value, @"[\w\[\]]+ (?=\w)", "")})"));
        var imported = Signatures("BrowserSocket.cs", @"extern \w+ (\w+)\((.*)\)");
        Has("ZonelineOpen(url)", imported);
        Equal(imported, Signatures("Zoneline.jslib", @"(\w+): function \((.*)\)"));
    }

    public static void UnityAndNuGetHaveTheSameVersion() =>
        Has($"\"version\": \"{typeof(Client).Assembly.GetName().Version.ToString(3)}\"", Read("package.json"));

    private static string Read(string file) => File.ReadAllText(Path.Combine(Programs.Package, file));
}
#endif
