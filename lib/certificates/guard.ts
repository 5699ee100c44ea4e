import { Construct, IConstruct } from "constructs";
import { hcl } from "../terraform/expression";

const GROUP = "admissionregistration.k8s.io";

/** Marks a Certificate that is declared in the same stack as its signer. The value is the issuer's name. */
export const DECLARED_WITH = "cdktf-eks-kit/declared-with";

export interface Guard {
  readonly issuerName: string;
  /** A Terraform list. */
  readonly namespaces: string;
  readonly allowSubordinateCas: boolean;
}

/** An admission policy that lets only some namespaces ask a ClusterIssuer for certificates, and its binding. */
export function guardObjects({ issuerName, namespaces, allowSubordinateCas }: Guard): Record<string, unknown>[] {
  const name = `signer-ca-${issuerName}`;
  const issuer = "object.spec.issuerRef";
  const rule = {
    apiGroups: ["cert-manager.io"],
    apiVersions: ["*"],
    resources: ["certificates", "certificaterequests"],
    operations: ["CREATE", "UPDATE"],
  };
  const matchConditions = [
    {
      name: "names-this-issuer",
      expression: `${issuer}.name == '${issuerName}' && ${issuer}.?kind.orValue('') == 'ClusterIssuer' && ${issuer}.?group.orValue('') in ['', 'cert-manager.io']`,
    },
    // Lets a Certificate that predates the policy have a finalizer removed. Its next request is still refused.
    { name: "asks-for-something-new", expression: "oldObject == null || object.spec != oldObject.spec" },
  ];

  // The API server takes about a second to load a changed policy, and the Certificate that caused the change comes sooner.
  const isDeclaredByOwner = `object.metadata.?annotations['${DECLARED_WITH}'].orValue('') == '${issuerName}' && authorizer.group('${GROUP}').resource('validatingadmissionpolicies').name('${name}').check('update').allowed()`;
  const namespaceCheck = {
    expression: `request.namespace in ${hcl`jsonencode(sort(distinct(${namespaces})))`} || (${isDeclaredByOwner})`,
    message: `The CA "${issuerName}" does not sign for this namespace. Add the namespace to allowedNamespaces on its SignerCa.`,
  };
  const caCheck = {
    expression:
      "!object.spec.?isCA.orValue(false) && !object.spec.?usages.orValue([]).exists(usage, usage == 'cert sign')",
    message: `The CA "${issuerName}" does not sign other CAs. Set allowSubordinateCas on its SignerCa.`,
  };
  const validations = allowSubordinateCas ? [namespaceCheck] : [namespaceCheck, caCheck];

  const common = { apiVersion: `${GROUP}/v1`, metadata: { name } };
  return [
    {
      ...common,
      kind: "ValidatingAdmissionPolicy",
      spec: { matchConstraints: { resourceRules: [rule] }, matchConditions, validations },
    },
    { ...common, kind: "ValidatingAdmissionPolicyBinding", spec: { policyName: name, validationActions: ["Deny"] } },
  ];
}

/** The namespaces that a guarded signer has issued for. */
export class IssuedNamespaces extends Construct {
  /** Absent unless the signer has `allowedNamespaces`. */
  public static of(signer: IConstruct): IssuedNamespaces | undefined {
    return signer.node.tryFindChild(IssuedNamespaces.ID) as IssuedNamespaces | undefined;
  }

  private static readonly ID = "EksKitIssuedNamespaces";

  public readonly names = new Set<string>();

  constructor(signer: Construct) {
    super(signer, IssuedNamespaces.ID);
  }
}
