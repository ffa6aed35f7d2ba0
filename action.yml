name: reconcile
description: Installs a release of reconcile, plans, and keeps one comment on the pull request up to date

inputs:
  plan:
    description: Set this to false to install and do nothing else
    default: "true"
  environment:
    description: An environment from reconcile.yaml. Each has a comment of its own
    default: ""
  arguments:
    description: More arguments for `reconcile plan`. Quotes keep words together, and nothing is expanded
    default: ""
  working-directory:
    description: The project's folder. Each has a comment of its own
    default: .
  comment:
    description: Set this to false to leave the pull request alone
    default: "true"
  version:
    description: The release to install. By default it is the one that this Action belongs to
    default: ""
  checksum:
    description: The SHA-256 that the archive must have. By default it is the one that the release publishes
    default: ""
  repository:
    description: The repository that has the release. By default it is the one that has this Action
    default: ""
  token:
    description: A token that may read that repository
    default: ${{ github.token }}

outputs:
  exit-code:
    description: The exit code of `reconcile plan`
    value: ${{ steps.plan.outputs.exit-code }}
  markdown:
    description: The path of a file that holds the plan as Markdown
    value: ${{ steps.plan.outputs.markdown }}

runs:
  using: composite
  steps:
    - id: install
      name: Install reconcile
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install"
      env:
        VERSION: ${{ inputs.version }}
        CHECKSUM: ${{ inputs.checksum }}
        REPOSITORY: ${{ inputs.repository || github.action_repository }}
        GH_TOKEN: ${{ inputs.token }}

    # It gets no token, since a spec can print any variable.
    - id: plan
      name: Plan
      if: ${{ inputs.plan == 'true' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/plan"
      env:
        PLAN_FOLDER: ${{ inputs.working-directory }}
        PLAN_ENVIRONMENT: ${{ inputs.environment }}
        PLAN_ARGUMENTS: ${{ inputs.arguments }}

    - id: comment
      name: Comment, also when the plan failed
      if: ${{ !cancelled() && inputs.comment == 'true' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/comment"
      env:
        PAGE: ${{ steps.plan.outputs.markdown }}
        PLAN_FOLDER: ${{ inputs.working-directory }}
        PLAN_ENVIRONMENT: ${{ inputs.environment }}
        NUMBER: ${{ github.event.pull_request.number }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
        GH_TOKEN: ${{ github.token }}
