// The engines' types that the samples use, with no behaviour. They are only compiled against.
#nullable enable

namespace UnityEngine
{
    public enum PrimitiveType { Capsule }

    public struct Vector3
    {
        public Vector3(float x, float y, float z) { }
    }

    public struct Quaternion
    {
        public static Quaternion Euler(float x, float y, float z) => default;
    }

    public class Object
    {
        public static void Destroy(Object obj) { }
    }

    public class MonoBehaviour : Object { }

    public class GameObject : Object
    {
        public Transform transform => new();

        public static GameObject CreatePrimitive(PrimitiveType type) => new();
    }

    public class Transform : Object
    {
        public GameObject gameObject => new();

        public Vector3 position { get; set; }

        public Quaternion rotation { get; set; }
    }

    public static class Input
    {
        public static float GetAxisRaw(string axisName) => 0;
    }

    public static class Debug
    {
        public static void Log(object message) { }
    }
}

namespace Godot
{
    public struct Color { }

    public struct Vector2
    {
        public float X, Y;

        public Vector2(float x, float y) => (X, Y) = (x, y);
    }

    public static class Colors
    {
        public static Color Red => default;

        public static Color White => default;
    }

    public static class GD
    {
        public static void Print(string what) { }
    }

    public class InputEvent { }

    public class InputEventMouseButton : InputEvent
    {
        public bool Pressed { get; set; }
    }

    public class Node2D
    {
        public virtual void _Ready() { }

        public virtual void _Process(double delta) { }

        public virtual void _Draw() { }

        public virtual void _UnhandledInput(InputEvent @event) { }

        public virtual void _ExitTree() { }

        public void QueueRedraw() { }

        public void DrawCircle(Vector2 position, float radius, Color color) { }

        public Vector2 GetLocalMousePosition() => default;
    }
}
