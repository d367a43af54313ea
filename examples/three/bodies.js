// A figure with a name for each entity in view.

import * as THREE from "three";
import { CSS2DObject } from "three/addons/renderers/CSS2DRenderer.js";
import { toRotation, toScene } from "./axes.js";

/** @import { Client, SeenEntity } from "zoneline-client" */

// All figures share these, so one that leaves has nothing to dispose of.
const PERSON = new THREE.CapsuleGeometry(0.35, 1.1).translate(0, 0.9, 0);
const VISOR = new THREE.BoxGeometry(0.3, 0.15, 0.4).translate(0.3, 1.45, 0);
const THING = new THREE.BoxGeometry(0.8, 0.6, 0.6).translate(0, 0.3, 0);
const [OWN, FRIEND, ENEMY, DARK] = ["#ffd24a", "#58b4f0", "#e0544a", "#4a3424"].map(
  (color) => new THREE.MeshLambertMaterial({ color }),
);

export class Bodies {
  root = new THREE.Group();
  /** By entity, since an id may come back for another. @type {Map<SeenEntity, THREE.Object3D>} */
  #figures = new Map();
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  /** @param {number} now */
  update(now) {
    const { entities } = this.#client.mirror;
    for (const [entity, figure] of this.#figures) {
      if (entities.get(entity.entityId) === entity) continue;
      // A name leaves the page only when it is itself removed.
      figure.clear().removeFromParent();
      this.#figures.delete(entity);
    }
    for (const entity of entities.values()) {
      // The SDK predicts the player, and smooths the others.
      const pose = this.#client.poseOf(entity, now);
      const figure = this.figureOf(entity);
      figure.position.copy(toScene(pose));
      figure.rotation.y = toRotation(pose.heading);
    }
  }

  /** @param {SeenEntity} entity */
  figureOf(entity) {
    let figure = this.#figures.get(entity);
    if (!figure) {
      this.#figures.set(entity, (figure = this.#newFigure(entity)));
      this.root.add(figure);
    }
    return figure;
  }

  /** @param {SeenEntity} entity */
  #newFigure(entity) {
    const { mirror } = this.#client;
    const isPerson = entity.kind === "PLAYER" || entity.kind === "NPC";
    const side = entity === mirror.me ? OWN : mirror.isEnemy(entity) ? ENEMY : FRIEND;
    const figure = isPerson
      ? new THREE.Mesh(PERSON, side).add(new THREE.Mesh(VISOR, DARK))
      : new THREE.Mesh(THING, DARK);
    figure.castShadow = true;
    const name = new CSS2DObject(document.createElement("bdi"));
    name.element.textContent = entity.name;
    name.position.y = isPerson ? 2.3 : 1.1;
    return figure.add(name);
  }
}
