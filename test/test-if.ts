/** `test`, or a test that is reported as skipped where what it reads is absent. */
export function testIf(present: unknown): jest.It {
  return present ? test : test.skip;
}
