// Terraform reads every provider's whole schema in every command, and that of AWS takes seconds.
import * as fs from "node:fs";
import * as path from "node:path";
import { cacheFolderFor } from "../../programs";
import { Answer, OK } from "./grpc";

/** The types that tests use. Terraform calls any other "not supported". */
const KEPT_TYPES: Record<string, RegExp> = {
  aws: /^aws_(caller|cloudwatch_(event_(rule|target)|log_group)$|ecr|eks|iam|kms_key|lambda_(function|invocation)$|partition|region|route53_zone$|secretsmanager|security_groups?$|sqs|ssm_parameter$|subnets?$|vpc$)/,
  // All but those with a pod's spec, which are most of the schema.
  kubernetes: /^kubernetes_(?!cron_job|daemon|deployment|job|pod$|pod_v1|replication|stateful)/,
};

/** For each call that returns schemas, the fields of its answer that are maps by type name. */
const MAPS_BY_TYPE: Record<string, number[]> = {
  GetSchema: [2, 3, 9, 11],
  GetProviderSchema: [2, 3, 9, 11],
  GetResourceIdentitySchemas: [1],
};

const HEADER_LENGTH = 5;

/** What `ask` once answered, cut to the types that tests use; `undefined` for a call that is not for a large schema. */
export function recordedSchema(file: string, call: string, ask: () => Promise<Answer>): Promise<Answer> | undefined {
  const keptTypes = KEPT_TYPES[/provider-([a-z]+)_/.exec(path.basename(file))![1]];
  const maps = MAPS_BY_TYPE[call];
  if (!keptTypes || !maps) return undefined;
  const recording = cacheFolderFor([file, call, keptTypes.source, maps.join()]);
  if (fs.existsSync(recording)) return Promise.resolve({ status: OK, body: fs.readFileSync(recording) });

  return ask().then((answer) => {
    if (answer.status !== OK) return answer;
    const isKept = ({ number, value }: Field) =>
      !maps.includes(number) || keptTypes.test(String(fieldsOf(value).next().value.value));
    const kept = [...fieldsOf(answer.body.subarray(HEADER_LENGTH))].filter(isKept).map(({ whole }) => whole);
    const body = Buffer.concat([Buffer.alloc(HEADER_LENGTH), ...kept]);
    body.writeUInt32BE(body.length - HEADER_LENGTH, 1);
    // Two test files may record at once.
    fs.writeFileSync(`${recording}.${process.pid}`, body);
    fs.renameSync(`${recording}.${process.pid}`, recording);
    return { status: OK, body };
  });
}

interface Field {
  readonly number: number;
  readonly value: Buffer;
  readonly whole: Buffer;
}

/** Each field of a protobuf message whose fields are all strings or messages. */
function* fieldsOf(message: Buffer): Generator<Field> {
  for (let start = 0; start < message.length;) {
    const [tag, afterTag] = readVarint(message, start);
    const [length, at] = readVarint(message, afterTag);
    yield { number: tag >> 3, value: message.subarray(at, at + length), whole: message.subarray(start, at + length) };
    start = at + length;
  }
}

function readVarint(bytes: Buffer, at: number): [value: number, next: number] {
  let value = 0;
  for (let shift = 0; ; shift += 7) {
    value += (bytes[at] & 127) * 2 ** shift;
    if (bytes[at++] < 128) return [value, at];
  }
}
