package api_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A value that is missing there is missing from the OpenAPI document, and so from generated clients.
func TestValuesListsEachConstantOfItsType(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("*.go")
	require.NoError(t, err)
	constants, listed := map[string][]string{}, map[string][]string{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.ValueSpec:
				if enum, ok := node.Type.(*ast.Ident); ok {
					constants[enum.Name] = append(constants[enum.Name], node.Names[0].Name)
				}
			case *ast.FuncDecl:
				if node.Name.Name == "Values" {
					enum := node.Recv.List[0].Type.(*ast.Ident).Name
					for _, value := range node.Body.List[0].(*ast.ReturnStmt).Results[0].(*ast.CompositeLit).Elts {
						listed[enum] = append(listed[enum], types.ExprString(value))
					}
				}
			}
		}
	}
	require.Contains(t, listed, "Code")
	for enum, values := range listed {
		assert.Subset(t, values, constants[enum], enum)
	}
}
