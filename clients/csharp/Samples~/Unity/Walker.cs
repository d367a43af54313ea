#nullable enable

using System.Collections.Generic;
using UnityEngine;
using Zoneline;
using Zoneline.Proto;

/// <summary>Put it on any object. It shows a capsule for each entity, and walks by the keys.</summary>
public sealed class Walker : MonoBehaviour
{
    public string Url = "ws://127.0.0.1:7778";

    private readonly Client _client = new();
    private readonly Dictionary<uint, Transform> _bodies = new();
    private (float Right, float Up) _keys;

    private async void Start()
    {
        _client.On<S_ZoneEntered>(_ => new List<uint>(_bodies.Keys).ForEach(Hide));
        _client.On<S_WorldUpdate>(update =>
        {
            foreach (var id in update.Removed) Hide(id);
        });
        _client.Closed += reason => Debug.Log(reason.Message);
        await _client.ConnectAsync(Url);
        await _client.RegisterAsync("ann", "correct horse");
        await _client.EnterAsync("Ann", create: true);
    }

    private void Update()
    {
        _client.Poll();
        var keys = (Right: Input.GetAxisRaw("Horizontal"), Up: Input.GetAxisRaw("Vertical"));
        if (keys != _keys && _client.Mirror.Me != null)
        {
            _keys = keys;
            _client.Steer(Axes.Unity3D.HeadingAlong(keys.Right, 0, keys.Up), keys == (0, 0) ? 0 : 1);
        }
        foreach (var entity in _client.Mirror.Entities)
        {
            if (!_bodies.TryGetValue(entity.EntityId, out var body))
            {
                body = GameObject.CreatePrimitive(PrimitiveType.Capsule).transform;
                _bodies[entity.EntityId] = body;
            }
            var pose = _client.PoseOf(entity);
            var (x, y, z) = Axes.Unity3D.PositionOf(pose);
            body.position = new Vector3(x, y + 1, z);
            body.rotation = Quaternion.Euler(0, Axes.Unity3D.RotationOf(pose), 0);
        }
    }

    private void OnDestroy() => _client.Dispose();

    private void Hide(uint id)
    {
        if (_bodies.Remove(id, out var body)) Destroy(body.gameObject);
    }
}
