#if UNITY_WEBGL && !UNITY_EDITOR
#nullable enable

using System.Runtime.InteropServices;

namespace Zoneline
{
    /// <summary>The functions of Zoneline.jslib.</summary>
    internal static class BrowserSocket
    {
        [DllImport("__Internal")]
        public static extern int ZonelineOpen(string url);

        [DllImport("__Internal")]
        public static extern int ZonelineHasOpened(int id);

        [DllImport("__Internal")]
        public static extern void ZonelineSend(int id, byte[] bytes, int offset, int count);

        [DllImport("__Internal")]
        public static extern int ZonelineReceive(int id, byte[] bytes, int offset, int count);

        [DllImport("__Internal")]
        public static extern void ZonelineClose(int id);
    }
}
#endif
