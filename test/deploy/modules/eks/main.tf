# Stands in for terraform-aws-eks v19. It has the same outputs, and the same counted
# resources on the default Kubernetes provider.

variable "cluster_name" {
  type = string
}

variable "cluster_version" {
  type    = string
  default = "1.33"
}

variable "manage_aws_auth_configmap" {
  type    = bool
  default = false
}

variable "aws_auth_roles" {
  type    = list(any)
  default = []
}

variable "cluster_addons" {
  type    = any
  default = {}
}

resource "aws_iam_role" "nodes" {
  name_prefix = "nodes-"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_eks_cluster" "this" {
  name     = var.cluster_name
  version  = var.cluster_version
  role_arn = aws_iam_role.nodes.arn

  vpc_config {
    subnet_ids = ["subnet-1", "subnet-2"]
  }
}

resource "aws_eks_addon" "this" {
  for_each             = var.cluster_addons
  cluster_name         = aws_eks_cluster.this.name
  addon_name           = each.key
  configuration_values = each.value.configuration_values
}

locals {
  node_entry = {
    rolearn  = aws_iam_role.nodes.arn
    username = "system:node:{{EC2PrivateDNSName}}"
    groups   = ["system:bootstrappers", "system:nodes"]
  }
  managed_data = { mapRoles = yamlencode(concat([local.node_entry], var.aws_auth_roles)) }
}

resource "kubernetes_config_map" "aws_auth" {
  count = var.manage_aws_auth_configmap ? 1 : 0
  data  = local.managed_data

  metadata {
    name      = "aws-auth"
    namespace = "kube-system"
  }

  lifecycle {
    ignore_changes = [data, metadata]
  }
}

resource "kubernetes_config_map_v1_data" "aws_auth" {
  count = length(kubernetes_config_map.aws_auth)
  data  = local.managed_data
  force = true

  metadata {
    name      = "aws-auth"
    namespace = "kube-system"
  }
}

output "cluster_name" {
  value = aws_eks_cluster.this.name
}

output "cluster_endpoint" {
  value = aws_eks_cluster.this.endpoint
}

output "cluster_certificate_authority_data" {
  value = aws_eks_cluster.this.certificate_authority[0].data
}

output "aws_auth_configmap_yaml" {
  value = yamlencode({
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "aws-auth", namespace = "kube-system" }
    data       = { mapRoles = yamlencode([local.node_entry]) }
  })
}
