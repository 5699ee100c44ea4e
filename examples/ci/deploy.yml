# A GitHub Actions workflow for the stack "platform" in main.ts. Copy it to .github/workflows/.
# Terraform Cloud does the work, so this job holds no AWS credentials. A pull request only plans, with a role that cannot write.
name: deploy

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

# A cancelled apply would leave a Helm release pending.
concurrency:
  group: deploy-${{ github.ref }}
  cancel-in-progress: false

jobs:
  cdktf:
    runs-on: ubuntu-latest
    # Keep TF_APPLY_TOKEN in the environment "production", and let only main use that environment.
    environment: ${{ github.event_name == 'push' && 'production' || 'review' }}
    env:
      CLUSTER_NAME: ${{ vars.CLUSTER_NAME }}
      TF_CLOUD_ORGANIZATION: ${{ vars.TF_CLOUD_ORGANIZATION }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: 1.15.5
          terraform_wrapper: false
      - run: npm ci
      - if: github.event_name == 'pull_request'
        run: npx cdktf diff platform
        env:
          TF_TOKEN_app_terraform_io: ${{ secrets.TF_PLAN_TOKEN }} # of a team that may only plan
      - if: github.event_name == 'push'
        run: npx cdktf deploy platform --auto-approve
        env:
          TF_TOKEN_app_terraform_io: ${{ secrets.TF_APPLY_TOKEN }}
