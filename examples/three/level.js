// The level, from the same glTF file that the server bakes its navmesh from.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** The demo's file has no materials, so a box gets one by its name. @type {[RegExp, string][]} */
const COLOURS = [
  [/bank/, "#6c9650"],
  [/Ravine/, "#77684f"],
  [/Bridge|rail/, "#9a7047"],
  [/Banner/, "#c03a3a"],
];
const STONE = "#a8a6a0";
const FADED = 0.2;

export class Level {
  /** @type {THREE.Mesh<THREE.BufferGeometry, THREE.MeshLambertMaterial>[]} */
  #meshes = [];
  #ray = new THREE.Raycaster();

  /** @param {string} url */
  static async load(url) {
    return new Level((await new GLTFLoader().loadAsync(url)).scene);
  }

  /** @param {THREE.Object3D} root */
  constructor(root) {
    this.root = root;
    root.traverse((node) => {
      if (!(node instanceof THREE.Mesh)) return;
      const color = COLOURS.find(([pattern]) => pattern.test(node.name))?.[1] ?? STONE;
      node.material = new THREE.MeshLambertMaterial({
        color,
        flatShading: true,
        transparent: true,
      });
      node.castShadow = node.receiveShadow = true;
      this.#meshes.push(node);
    });
  }

  /** Lets a point show through the walls and floors before it. @type {(point: THREE.Vector3, eye: THREE.Vector3) => void} */
  reveal(point, eye) {
    this.#ray.set(eye, point.clone().sub(eye).normalize());
    const before = this.#ray.intersectObjects(this.#meshes, false);
    const reach = eye.distanceTo(point);
    for (const mesh of this.#meshes) {
      const hides = before.some(({ object, distance }) => object === mesh && distance < reach);
      mesh.material.opacity = hides ? FADED : 1;
      mesh.material.depthWrite = !hides;
    }
  }

  /**
   * What is drawn at a point of the screen, through scenery and all that is faded.
   * @param {THREE.Vector2} pointer From -1 to 1.
   * @param {THREE.Camera} camera
   */
  pointAt(pointer, camera) {
    // A node's `extras`, where the server finds its class, are its `userData`.
    const solid = this.#meshes.filter(
      ({ material, userData }) => material.opacity === 1 && userData.class !== "scenery",
    );
    this.#ray.setFromCamera(pointer, camera);
    return this.#ray.intersectObjects(solid, false).at(0)?.point;
  }
}
