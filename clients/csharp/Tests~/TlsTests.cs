namespace Zoneline.Tests;

internal static class TlsTests
{
    private static readonly string[] Schemes = ["tls", "wss"];

    public static async Task TheDevelopmentCertificateIsTrustedOnlyByItsPin()
    {
        foreach (var url in Schemes.Select(Server.Shared.Url))
        {
            await Play($"{url}#pin={Server.Shared.Pin}");
            await IsRefused("not the pinned one", $"{url}#pin={new string('0', 64)}");
            await IsRefused("not trusted", url);
        }
    }

    public static async Task ARootOfOnesOwnIsTrustedForTheHostsThatItNames()
    {
        var folder = Runner.Owned(new TemporaryFolder());
        void Issue(string name, string flags) => Programs.Run(folder.Name, "openssl",
            $"req -x509 -newkey rsa:2048 -nodes -days 2 -keyout {name}.key -out {name}.pem {flags}");
        Issue("root", "-subj /CN=Studio");
        Issue("namesake", "-subj /CN=Studio");
        Issue("middle", "-subj /CN=Middle -CA root.pem -CAkey root.key");
        Issue("leaf", "-subj /CN=localhost -CA middle.pem -CAkey middle.key "
            + "-addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE");
        File.AppendAllText(folder["leaf.pem"], File.ReadAllText(folder["middle.pem"]));
        var server = Runner.Owned(new Server(flags: $"--tls-certificate {folder["leaf.pem"]} --tls-key {folder["leaf.key"]}"));
        var (root, namesake) = (File.ReadAllText(folder["root.pem"]), File.ReadAllText(folder["namesake.pem"]));
        foreach (var url in Schemes.Select(server.Url))
        {
            var named = url.Replace("127.0.0.1", "localhost");
            await NewAccount(named, new() { TrustedRootsPem = root });
            await IsRefused("for this host", url, root);
            await IsRefused("not trusted", named, namesake);
            await IsRefused("not trusted", named);
        }
        await Fails(ErrorCode.TlsRequired, NewAccount(server.Url()));
    }

    public static void ACertificateIsForItsNamesAndAddressesAlone()
    {
        byte[] names = [0x30, 0x81, 26, 0x82, 7, .. "*.a.org"u8, 0x81, 3, .. "b.c"u8, 0x87, 4, 10, 0, 0, 1, 0x82, 4, .. "Game"u8];
        string[] hosts = ["eu.a.org", "a.org", "x.eu.a.org", "eu.b.org", "b.c", "10.0.0.1", "10.0.0.2", "game", "games"];
        Equal("eu.a.org 10.0.0.1 game", Joined(hosts.Where(host => CertificateHosts.Include(names, host))));
        for (var length = 0; length < names.Length; length++) True(!CertificateHosts.Include(names.AsSpan(0, length), "game"));
    }

    private static async Task IsRefused(string why, string url, string roots = null) =>
        Has(why, (await Fails(ErrorCode.Disconnected, NewClient(new() { TrustedRootsPem = roots }).ConnectAsync(url))).Message);
}
