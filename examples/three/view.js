// The scene, its light, and a camera that circles the player.

import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { CSS2DRenderer } from "three/addons/renderers/CSS2DRenderer.js";

export const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
export const scene = new THREE.Scene();
export const camera = new THREE.PerspectiveCamera(50);

const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
const names = new CSS2DRenderer({ element: document.getElementById("names") ?? undefined });
const orbit = new OrbitControls(camera, canvas);
const sun = new THREE.DirectionalLight("#fff2dc", 2);

renderer.shadowMap.enabled = sun.castShadow = true;
sun.position.set(-14, 30, 10);
sun.shadow.normalBias = 0.1;
sun.shadow.mapSize.set(1024, 1024);
Object.assign(sun.shadow.camera, { left: -28, right: 28, top: 28, bottom: -28 });
scene.background = new THREE.Color("#42597a");
scene.add(sun, new THREE.HemisphereLight("#dfeaff", "#4a4038", 1.4));
camera.position.set(0, 14, 14);
Object.assign(orbit, { enablePan: false, minDistance: 4, maxDistance: 50, maxPolarAngle: 1.5 });

function fit() {
  renderer.setPixelRatio(devicePixelRatio);
  renderer.setSize(innerWidth, innerHeight);
  names.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
addEventListener("resize", fit);
fit();

/** @param {THREE.Vector3} point */
export function follow(point) {
  camera.position.add(point).sub(orbit.target);
  orbit.target.copy(point);
  orbit.update();
}

/** The heading that leads up the screen. */
export const headingAhead = () => -Math.PI / 2 - orbit.getAzimuthalAngle();

export function render() {
  renderer.render(scene, camera);
  names.render(scene, camera);
}
