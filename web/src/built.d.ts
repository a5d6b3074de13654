declare module "virtual:built" {
  const built: import("./engine/messages.ts").Built;
  export default built;
}
