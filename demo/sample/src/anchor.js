import { slug } from "./slug.js"

export function anchor(heading) {
  return `#${slug(heading)}`
}
